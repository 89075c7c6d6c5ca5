/* Which devices "all" and a list name, among those of imagined nodes. */
#include "runtime/device/device.h"
#include "support/fixture.h"

enum { NVIDIA = 0x10de, AMD = 0x1002 };

/* Handles are only compared, so any distinct addresses will do. */
static char handles[16];

static device_entry device_of(size_t index, size_t platform, uint32_t gpu_vendor, uint32_t units,
                              const char *name)
{
    device_entry entry = {.about = {.is_gpu = gpu_vendor,
                                    .is_cpu = !gpu_vendor,
                                    .rounds_correctly = !strstr(name, "inexact"),
                                    .vendor_id = gpu_vendor,
                                    .compute_units = units},
                          .id = (cl_device_id)&handles[index],
                          .platform = (cl_platform_id)&handles[platform]};
    snprintf(entry.about.name, sizeof entry.about.name, "%s", name);
    return entry;
}

/* Gives the indices of the chosen devices as digits. */
static hepcl_status choose(size_t device_count, const char *spec, const char **indices)
{
    device_entry node[] = {device_of(0, 0, 0, 8, "cpu"),
                           device_of(1, 0, 0, 8, "cpu"),
                           device_of(2, 1, 0, 8, "cpu, of another driver"),
                           device_of(3, 2, NVIDIA, 100, "small"),
                           device_of(4, 2, NVIDIA, 132, "large"),
                           device_of(5, 0, NVIDIA, 132, "large, of another driver"),
                           device_of(6, 3, AMD, 60, "of another maker"),
                           device_of(7, 4, 1, 20, "inexact"),
                           device_of(4, 2, NVIDIA, 132, "large")};
    device_list chosen = {0};
    const hepcl_status status =
        device_list_choose(&(device_list){node, device_count}, spec, &chosen, &error);
    *indices = "";
    for (size_t i = 0; i < chosen.count; i++)
        *indices = text_of("%s%td", *indices, (char *)chosen.entries[i].id - handles);
    free(chosen.entries);
    return status;
}

Test(device_choice, all_takes_each_gpu_once_or_else_the_cpus_of_one_driver)
{
    const char *indices = NULL;
    OK(choose(9, "all", &indices));
    cr_assert_str_eq(indices, "436");
    OK(choose(3, "ALL", &indices));
    cr_assert_str_eq(indices, "01");
    OK(choose(1, "all", &indices));
    cr_assert_str_eq(indices, "0");
    FAILS(choose(0, "all", &indices), HEPCL_E_DEVICE, "there is no OpenCL device");
}

Test(device_choice, a_list_keeps_its_order_and_is_checked)
{
    const char *indices = NULL;
    OK(choose(9, "6, 0,3", &indices));
    cr_assert_str_eq(indices, "603");
    OK(choose(9, "large, of", &indices));
    cr_assert_str_eq(indices, "5");
    FAILS(choose(9, "0,12", &indices), HEPCL_E_DEVICE, "no OpenCL device matches '12'");
    FAILS(choose(9, "3,4,3", &indices), HEPCL_E_DEVICE, "device 3 is listed twice");
    FAILS(choose(9, "4,7", &indices), HEPCL_E_DEVICE, "large and inexact cannot share a run");
    const char *const malformed[] = {"0,", ",0", "0,,1", "0,100", "0 1,2"};
    for (size_t i = 0; i < HEPCL_LENGTH(malformed); i++)
        FAILS(choose(9, malformed[i], &indices), HEPCL_E_DEVICE, "is no list");
}
