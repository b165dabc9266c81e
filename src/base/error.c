/* Unwinding from `fail` to `guard`. */
#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct guard_frame {
    jmp_buf landing;
    error *caught;
    struct guard_frame *outer;
} guard_frame;

static _Thread_local guard_frame *innermost;

_Noreturn void fail_again(const error *caught)
{
    if (!innermost) {
        fprintf(stderr, "nsift: unguarded failure: %s\n", caught->message);
        abort();
    }
    *innermost->caught = *caught;
    longjmp(innermost->landing, 1);
}

_Noreturn void fail(fault kind, const char *format, ...)
{
    error raised = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raised.message, sizeof raised.message, format, arguments);
    va_end(arguments);
    fail_again(&raised);
}

bool guard(void (*body)(void *context), void *context, error *caught)
{
    guard_frame frame = {.caught = caught, .outer = innermost};
    caught->kind = FAULT_NONE;
    caught->message[0] = '\0';
    if (setjmp(frame.landing) != 0) {
        innermost = frame.outer;
        return false;
    }
    innermost = &frame;
    body(context);
    innermost = frame.outer;
    return true;
}
