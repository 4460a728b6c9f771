/* Another module that runs commands: CALLER.RUN options command [argument...]
 * The options are those of RedisModule_Call, and end with "v". */

#include "api.h"

static void (*SetModuleAttribs)(void *, const char *, int, int);
static void *(*Call)(void *, const char *, const char *, ...);
static int (*ReplyWithCallReply)(void *, void *);
static void (*FreeCallReply)(void *);

static int run(void *context, void **words, int count) {
    const char *options = StringPtrLen(words[1], NULL);
    void *reply = Call(context, StringPtrLen(words[2], NULL), options, words + 3, (size_t)count - 3);
    if (reply == NULL) {
        return ReplyWithError(context, "ERR the call was refused");
    }
    ReplyWithCallReply(context, reply);
    FreeCallReply(reply);
    return 0;
}

int RedisModule_OnLoad(void *context) {
    BIND(context, SetModuleAttribs);
    BIND(context, CreateCommand);
    BIND(context, StringPtrLen);
    BIND(context, ReplyWithError);
    BIND(context, Call);
    BIND(context, ReplyWithCallReply);
    BIND(context, FreeCallReply);
    SetModuleAttribs(context, "caller", 1, 1);
    return CreateCommand(context, "caller.run", run, "", 0, 0, 0);
}
