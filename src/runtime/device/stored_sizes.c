/* Reads the file that `hepcl tune-device` has stored for a device. It is used whole or not at all.
 */
#include "runtime/device/chosen_sizes.h"

#include "base/tuning_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define FAULT(...) HEPCL_FAIL(err, HEPCL_E_INPUT, __VA_ARGS__)

/* It must not block, since the path may be a pipe. */
static hepcl_status read_text(const char *path, char text[MOST_TUNING_FILE_BYTES], hepcl_error *err)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t length = file < 0 ? -1 : read(file, text, MOST_TUNING_FILE_BYTES - 1);
    const int cause = errno;
    if (file >= 0) close(file);
    if (length < 0) return FAULT("it cannot be read: %s", strerror(cause));
    text[length] = '\0';
    return strlen(text) == (size_t)length ? HEPCL_OK : FAULT("it is damaged");
}

/* Moves past the lines, if the text goes on with them. */
static bool skip_lines(char **text, const char *lines)
{
    if (strncmp(*text, lines, strlen(lines)) != 0) return false;
    *text += strlen(lines);
    return true;
}

static hepcl_status parse_file(char *text, const hepcl_device *device, hepcl_shape shape,
                               chosen_sizes *out, hepcl_error *err)
{
    char *checksum = strstr(text, "\nchecksum "), *next = text;
    if (!checksum++ ||
        strcmp(checksum, tuning_checksum_line(text, (size_t)(checksum - text)).text) != 0)
        return FAULT("it is damaged, or was edited");
    *checksum = '\0';
    if (!skip_lines(&next, tuning_device_lines(device, shape).text))
        return FAULT("it is for another device or driver");
    if (!skip_lines(&next, TUNING_KERNELS_LINE))
        return FAULT("it is for another version of the kernels");
    return sizes_parse(next, kind_in_shape(device, shape), out, err);
}

void sizes_take_stored(hepcl_device *device, hepcl_shape shape, chosen_sizes *out)
{
    char path[sizeof device->tuning_file], text[MOST_TUNING_FILE_BYTES];
    if (!tuning_file_path(device, shape, path, sizeof path) || access(path, F_OK)) return;
    hepcl_error fault;
    if (read_text(path, text, &fault) == HEPCL_OK &&
        parse_file(text, device, shape, out, &fault) == HEPCL_OK) {
        memcpy(device->tuning_file, path, strlen(path) + 1);
        return;
    }
    hepcl_error_set(&fault, HEPCL_OK,
                    "%s is ignored, since %s; run 'hepcl tune-device' again, or remove it", path,
                    fault.message);
    snprintf(device->tuning_warning, sizeof device->tuning_warning, "%.*s",
             (int)sizeof device->tuning_warning - 1, fault.message);
}
