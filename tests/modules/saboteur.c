/* Loads Reco from the path in its argument, and adds SABOTAGE function. That takes a function of the
 * API away from Reco, which panics when it next needs it; a second call gives it back. */

#include "api.h"
#include <dlfcn.h>
#include <string.h>

static int (*ReplyWithSimpleString)(void *, const char *);

static GetApi real_get_api;
static struct {
    const char *name;
    void **slot;
    void *taken;
} functions[1024];
static size_t function_count;

static int recording_get_api(const char *name, void *slot) {
    if (function_count < sizeof functions / sizeof *functions) {
        functions[function_count].name = name;
        functions[function_count++].slot = slot;
    }
    return real_get_api(name, slot);
}

static int sabotage(void *context, void **words, int count) {
    for (size_t at = 0; count == 2 && at < function_count; at++) {
        if (strcmp(functions[at].name, StringPtrLen(words[1], NULL)) == 0) {
            void *present = *functions[at].slot;
            *functions[at].slot = functions[at].taken;
            functions[at].taken = present;
            return ReplyWithSimpleString(context, "OK");
        }
    }
    return ReplyWithError(context, "ERR Reco has not asked for that function");
}

int RedisModule_OnLoad(void *context, void **arguments) {
    BIND(context, CreateCommand);
    BIND(context, StringPtrLen);
    BIND(context, ReplyWithError);
    BIND(context, ReplyWithSimpleString);
    void *reco = dlopen(StringPtrLen(arguments[0], NULL), RTLD_NOW);
    if (reco == NULL) {
        return 1;
    }
    Handler load_reco = (Handler)dlsym(reco, "RedisModule_OnLoad");
    real_get_api = GET_API_OF(context);
    GET_API_OF(context) = recording_get_api;
    int failed = load_reco(context, NULL, 0);
    GET_API_OF(context) = real_get_api;
    return failed || CreateCommand(context, "sabotage", sabotage, "", 0, 0, 0);
}
