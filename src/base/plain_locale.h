/* Lets a thread print and parse numbers with a decimal point, although a Python program may have
   chosen a locale with a comma. */
#ifndef HEPCL_BASE_PLAIN_LOCALE_H
#define HEPCL_BASE_PLAIN_LOCALE_H

#include "base/checks.h"

#include <locale.h>

/* After a success, give `before` to leave_plain_locale. */
static inline hepcl_status enter_plain_locale(locale_t *before, hepcl_error *err)
{
    const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain) return FAIL_HOST_MEMORY(err);
    *before = uselocale(plain);
    return HEPCL_OK;
}

static inline void leave_plain_locale(locale_t before)
{
    freelocale(uselocale(before));
}

#endif
