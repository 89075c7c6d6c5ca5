/* Chooses the devices that a context asks for. */
#include "base/array.h"
#include "base/checks.h"
#include "base/drivers.h"
#include "runtime/device/device.h"

static bool matches(const device_entry *entry, size_t index, const char *spec)
{
    if (!spec) return true;
    if (!strcasecmp(spec, "gpu")) return entry->about.is_gpu;
    if (!strcasecmp(spec, "cpu")) return entry->about.is_cpu;
    /* A number of up to two digits is an index. A longer one is part of a name, such as 4090. */
    if (strlen(spec) <= 2 && strspn(spec, "0123456789") == strlen(spec))
        return strtoul(spec, NULL, 10) == index;
    return strcasestr(entry->about.name, spec) || strcasestr(entry->about.platform, spec);
}

/* Ranks the devices that match: first a GPU with separate memory, then any GPU, and among equals
   the one with the most compute units. A device that cuts loops short comes last. */
static uint64_t merit(const device_entry *entry)
{
    if (cuts_loops(&entry->about)) return 0;
    const uint64_t kind = !entry->about.is_gpu ? 0 : entry->shares_host_memory ? 1 : 2;
    return kind << 32 | entry->about.compute_units;
}

static hepcl_status fail_no_match(const device_list *list, const char *spec, hepcl_error *err)
{
    if (!err) return HEPCL_E_DEVICE;
    hepcl_error remedy;
    const bool has_remedy = find_unregistered_driver(&remedy);
    if (!list->count)
        return HEPCL_FAIL(err, HEPCL_E_DEVICE, "there is no OpenCL device; %s",
                          has_remedy ? remedy.message : INSTALL_DRIVER_TEXT);
    hepcl_error_set(err, HEPCL_E_DEVICE, "no OpenCL device matches '%s'; there are", spec);
    for (size_t i = 0; i < list->count; i++)
        hepcl_error_set(err, HEPCL_E_DEVICE, "%s%s %zu (%s)", err->message, i ? "," : ":", i,
                        list->entries[i].about.name);
    if (has_remedy) hepcl_error_set(err, HEPCL_E_DEVICE, "%s. %s", err->message, remedy.message);
    return HEPCL_E_DEVICE;
}

static hepcl_status append(device_list *chosen, const device_entry *entry, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(chosen->entries, chosen->capacity, chosen->count + 1, err));
    chosen->entries[chosen->count++] = *entry;
    return HEPCL_OK;
}

static hepcl_status choose_best(const device_list *list, const char *spec, device_list *chosen,
                                hepcl_error *err)
{
    const device_entry *best = NULL;
    for (size_t i = 0; i < list->count; i++)
        if (matches(&list->entries[i], i, spec) &&
            (!best || merit(&list->entries[i]) > merit(best)))
            best = &list->entries[i];
    return best ? append(chosen, best, err) : fail_no_match(list, spec, err);
}

/* Without this, a result would depend on which device happened to get the event. */
static bool give_same_bytes(const device_entry *a, const device_entry *b)
{
    if (a->platform == b->platform && !strcmp(a->about.name, b->about.name)) return true;
    return a->about.rounds_correctly && b->about.rounds_correctly && !cuts_loops(&a->about) &&
           !cuts_loops(&b->about);
}

/* Two drivers may show the same hardware. So the CPUs all come from one driver, and so do the GPUs
   of each maker. */
static bool may_join(const device_list *chosen, const device_entry *entry)
{
    const device_entry *first = chosen->entries;
    if (entry->about.is_gpu != first->about.is_gpu || entry->about.is_cpu != first->about.is_cpu ||
        !give_same_bytes(first, entry))
        return false;
    for (const device_entry *other = first; other < first + chosen->count; other++) {
        const bool may_be_same =
            !entry->about.is_gpu || entry->about.vendor_id == other->about.vendor_id;
        if (other->id == entry->id || (may_be_same && other->platform != entry->platform))
            return false;
    }
    return true;
}

static hepcl_status choose_all(const device_list *list, device_list *chosen, hepcl_error *err)
{
    HEPCL_TRY(choose_best(list, NULL, chosen, err));
    for (;;) {
        const device_entry *best = NULL;
        for (const device_entry *entry = list->entries; entry < list->entries + list->count;
             entry++)
            if (may_join(chosen, entry) && (!best || merit(entry) > merit(best))) best = entry;
        if (!best) return HEPCL_OK;
        HEPCL_TRY(append(chosen, best, err));
    }
}

static hepcl_status check_last_listed(const device_list *chosen, const char *index,
                                      hepcl_error *err)
{
    const device_entry *first = chosen->entries, *last = first + chosen->count - 1;
    for (const device_entry *earlier = first; earlier < last; earlier++)
        if (earlier->id == last->id)
            return HEPCL_FAIL(err, HEPCL_E_DEVICE, "device %s is listed twice", index);
    if (give_same_bytes(first, last)) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                      "%s and %s cannot share a run, since they do not promise the same results",
                      first->about.name, last->about.name);
}

static hepcl_status choose_listed(const device_list *list, const char *spec, device_list *chosen,
                                  hepcl_error *err)
{
    for (const char *rest = spec;; rest++) {
        char index[3] = "";
        int length = 0;
        sscanf(rest, " %2[0-9] %n", index, &length);
        rest += length;
        if (!length || (*rest && *rest != ','))
            return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                              "'%s' is no list of devices' indices, such as 0,2", spec);
        HEPCL_TRY(choose_best(list, index, chosen, err));
        HEPCL_TRY(check_last_listed(chosen, index, err));
        if (!*rest) return HEPCL_OK;
    }
}

hepcl_status device_list_choose(const device_list *list, const char *spec, device_list *chosen,
                                hepcl_error *err)
{
    if (spec && !strcasecmp(spec, "all")) return choose_all(list, chosen, err);
    /* A name may have a comma too, but has letters. */
    if (spec && strchr(spec, ',') && !spec[strspn(spec, "0123456789, ")])
        return choose_listed(list, spec, chosen, err);
    return choose_best(list, spec, chosen, err);
}
