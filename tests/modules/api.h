/* The little of the module API that the test modules use. */

#include <stddef.h>

typedef int (*GetApi)(const char *name, void *slot);
typedef int (*Handler)(void *context, void **words, int count);

/* A context starts with the function that gives all the others. */
#define GET_API_OF(context) (*(GetApi *)(context))
#define BIND(context, name) GET_API_OF(context)("RedisModule_" #name, &name)

static int (*CreateCommand)(void *, const char *, Handler, const char *, int, int, int);
static const char *(*StringPtrLen)(void *, size_t *);
static int (*ReplyWithError)(void *, const char *);
