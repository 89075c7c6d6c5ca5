/* The table of formats, and the errors for files of formats that are not in it. */
#include "io/formats.h"

#include "base/file_names.h"

#include <hepcl/algorithm.h>

#include <stdio.h>

extern const file_format csv_format, hdf5_format;

#ifdef HEPCL_WITH_HDF5
static const file_format *const formats[] = {&hdf5_format, &csv_format};
#define HDF5_AS_TEXT \
    "HDF5 where text is needed", "HDF5 can be neither gzipped, nor piped, nor conditions"
#define MISSING_FORMATS ""
#else
static const file_format *const formats[] = {&csv_format};
#define HDF5_REMEDY \
    "this hepcl was built without HDF5; use CSV, or install libhdf5 and build it again"
#define HDF5_AS_TEXT "HDF5", HDF5_REMEDY
#define MISSING_FORMATS " (" HDF5_REMEDY ")"
#endif

const file_format *format_of_input(const char *path)
{
    size_t place = 0;
    while (place + 1 < HEPCL_LENGTH(formats) && !formats[place]->recognises_input(path)) place++;
    return formats[place];
}

const file_format *format_of_output(const char *path)
{
    size_t place = 0;
    while (place + 1 < HEPCL_LENGTH(formats) && !formats[place]->recognises_output(path)) place++;
    return formats[place];
}

static hepcl_status fail_ending(const char *path, const char *ending, hepcl_error *err)
{
    char listing[128] = "";
    for (size_t i = HEPCL_LENGTH(formats), used = 0; i--; used = strlen(listing))
        snprintf(listing + used, sizeof listing - used, "%s%s (%s)", used ? " and " : "",
                 formats[i]->name, formats[i]->endings);
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT,
                      "%s: hepcl does not write %s; its formats are %s" MISSING_FORMATS
                      ". In Python, hepcl.write has Parquet and ROOT too, and a table's to_arrow, "
                      "to_awkward and to_pandas lead to others",
                      path, ending, listing);
}

hepcl_status check_table_file_name(const char *path, hepcl_error *err)
{
    /* Any other name gets CSV, since scripts use such endings as .out, .txt and .tmp. */
    static const char *const others[] = {
        "parquet", "parq", "pq",  "root",   "arrow",  "arrows", "feather", "ipc", "orc",  "avro",
        "npy",     "npz",  "pkl", "pickle", "json",   "jsonl",  "ndjson",  "xml", "yaml", "yml",
        "xlsx",    "xls",  "ods", "tsv",    "hdf",    "hd5",    "he5",     "h5",  "hdf5", "nc",
        "zarr",    "fits", "mat", "db",     "sqlite", "zip",    "tar",     "tgz", "bz2",  "xz",
        "zst",     "zstd", "lz4", "lzma",   "7z",     "gzip",   "pdf",     "png", "html"};
    if (format_of_output(path)->recognises_output) return HEPCL_OK;
    if (strstr(path, ".root:")) return fail_ending(path, ".root", err);
    const size_t length = strlen(path) - (ends_with(path, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(path, '.', length);
    const size_t letters = dot ? length - (size_t)(dot + 1 - path) : 0;
    for (size_t i = 0; dot && i < HEPCL_LENGTH(others); i++)
        if (letters == strlen(others[i]) && !strncasecmp(dot + 1, others[i], letters))
            return fail_ending(path, dot, err);
    return HEPCL_OK;
}

hepcl_status fail_binary_file(const char *path, const char *start, hepcl_error *err)
{
#define IN_PYTHON(call) \
    "load it in Python with " call ", and give that to an algorithm or to hepcl.write"
#define READ_BY_PYTHON(extra)                                                             \
    "the Python package does, after pip install 'hepcl[" extra "]': give the path to an " \
    "algorithm's run, or convert it with hepcl.write(PATH, \"FILE.h5\")"
    static const struct {
        const char *signature, *format, *remedy;
    } known[] = {{"PAR1", "a Parquet file", READ_BY_PYTHON("parquet")},
                 {"root", "a ROOT file", READ_BY_PYTHON("root")},
                 {"ARROW1", "an Arrow file", IN_PYTHON("pyarrow.feather.read_table(PATH)")},
                 {"\x93NUMPY", "a numpy file", IN_PYTHON("numpy.load(PATH)")},
                 {"PK\3\4", "a zip archive, as .xlsx and .npz are", "save it as CSV, or unpack it"},
                 {"BZh", "packed with bzip2", "unpack it, or pack it with gzip"},
                 {"\xFD"
                  "7zXZ",
                  "packed with xz", "unpack it, or pack it with gzip"},
                 {"\x28\xB5\x2F\xFD", "packed with zstd", "unpack it, or pack it with gzip"},
                 {"\x89HDF", HDF5_AS_TEXT}};
#undef IN_PYTHON
#undef READ_BY_PYTHON
    for (size_t i = 0; i < HEPCL_LENGTH(known); i++)
        if (!strncmp(start, known[i].signature, strlen(known[i].signature)))
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s: this is %s, which the command and the C library do not read; %s",
                              path, known[i].format, known[i].remedy);
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s: not UTF-8 text, but UTF-16 or a binary format; save it as CSV in UTF-8",
                      path);
}
