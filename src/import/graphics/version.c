/* Finding and comparing versions. */
#include "import/graphics/version.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    YEAR_DIGITS = 4
};

static bool continues(const char *at)
{
    return at[0] == '.' && isdigit((unsigned char)at[1]);
}

nsight_version nsight_version_find(arena *memory, const char *text)
{
    nsight_version found = {0};
    const char *start = text ? strstr(text, "20") : NULL;
    while (start && (strspn(start, "0123456789") != YEAR_DIGITS || !continues(start + YEAR_DIGITS) ||
                     (start > text && isdigit((unsigned char)start[-1])))) {
        start = strstr(start + 1, "20");
    }
    if (!start) {
        return found;
    }
    char *end = NULL;
    found.parts[0] = (uint32_t)strtoul(start, &end, 10);
    for (size_t i = 1; i < COUNT_OF(found.parts) && continues(end); i++) {
        found.parts[i] = (uint32_t)strtoul(end + 1, &end, 10);
    }
    found.text = text_copy_n(memory, start, (size_t)(end - start));
    return found;
}

int nsight_version_compare(nsight_version a, nsight_version b, size_t part_count)
{
    for (size_t i = 0; i < part_count; i++) {
        if (a.parts[i] != b.parts[i]) {
            return a.parts[i] < b.parts[i] ? -1 : 1;
        }
    }
    return 0;
}
