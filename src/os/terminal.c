/* The character locale and job control. */
#include "os/terminal.h"

#ifdef _WIN32

bool os_use_utf8_characters(void)
{
    return false;
}

void os_suspend(void)
{
}

#else

#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

bool os_use_utf8_characters(void)
{
    /* Containers and SSH sessions often name no locale, or one that is not installed. */
    static const char *const names[] = {"", "C.UTF-8", "en_US.UTF-8", "UTF-8"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (setlocale(LC_CTYPE, names[i]) && strcmp(nl_langinfo(CODESET), "UTF-8") == 0) {
            return true;
        }
    }
    return false;
}

void os_suspend(void)
{
    kill(0, SIGTSTP);
}

#endif
