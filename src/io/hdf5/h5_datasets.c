/* Lists the members of a file's top group, and reads rows of them, past the library if it can. */
#include "io/hdf5/h5_datasets.h"

#include "base/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor) TEXT_OF(major) "." TEXT_OF(minor)
#define H5_VERSION_TEXT VERSION_TEXT(H5_VERS_MAJOR, H5_VERS_MINOR)

enum { MOST_DATASETS = 4096, WIDEST = 255, CACHE_SLOTS = 1009, CACHE_BYTES = 1 << 25 };

/* Asking for a chunk's address takes a walk through all chunks before it. So small chunks are left
   to the library, and so are those for which that walk would take longer than the reading. */
enum { LEAST_PIECE_ROWS = 1 << 16, MOST_PIECES = 1 << 15 };
enum { LEAST_LOOKUPS = 32, MOST_LOOKUPS = 1024 };

static hepcl_type type_of_integer(hid_t stored)
{
    const size_t bytes = H5Tget_size(stored);
    if (bytes > 8) return 0;
    if (H5Tget_sign(stored) != H5T_SGN_NONE) return bytes <= 4 ? HEPCL_I32 : HEPCL_I64;
    return bytes == 1 ? HEPCL_U8 : bytes == 2 ? HEPCL_U16 : bytes <= 4 ? HEPCL_U32 : HEPCL_U64;
}

/* The type that holds every value of a stored one; 0 if those are no numbers. */
static hepcl_type type_for(hid_t stored)
{
    const size_t bytes = H5Tget_size(stored);
    const H5T_class_t kind = H5Tget_class(stored);
    if (kind == H5T_ENUM) {
        /* h5py stores booleans as an enumeration of one byte. */
        const hid_t numbers = H5Tget_super(stored);
        const hepcl_type type =
            bytes == 1 && H5Tget_nmembers(stored) <= 2 ? HEPCL_U8 : type_of_integer(numbers);
        h5_close(numbers);
        return type;
    }
    if (kind == H5T_FLOAT) return bytes <= 4 ? HEPCL_F32 : HEPCL_F64;
    return kind == H5T_INTEGER ? type_of_integer(stored) : 0;
}

static void find_pieces(h5_dataset *dataset, hid_t stored)
{
    const hid_t creation = H5Dget_create_plist(dataset->id);
    const H5D_layout_t layout = H5Pget_layout(creation);
    hsize_t chunk[] = {0, 1};
    dataset->has_chunks = layout == H5D_CHUNKED && H5Pget_chunk(creation, 2, chunk) > 0;
    if (H5Tequal(stored, h5_type_of(dataset->type)) > 0 && !H5Pget_nfilters(creation) &&
        !H5Pget_external_count(creation)) {
        if (dataset->has_chunks && chunk[1] == dataset->width && chunk[0] >= LEAST_PIECE_ROWS)
            dataset->piece_rows = chunk[0];
        if (layout == H5D_CONTIGUOUS) dataset->piece_rows = dataset->rows;
    }
    h5_close(creation);
}

static h5_member kind_of_unopened(hid_t file, const char *name)
{
    const hid_t object = H5Oopen(file, name, H5P_DEFAULT);
    const bool is_other_object = object > 0 && H5Iget_type(object) != H5I_DATASET;
    h5_close(object);
    return is_other_object ? MEMBER_GROUP : MEMBER_UNREADABLE;
}

static h5_member kind_of_dataset(const h5_dataset *dataset, hid_t stored, int rank)
{
    if (H5Tget_class(stored) == H5T_COMPOUND) return MEMBER_COMPOUND;
    if (rank < 1) return MEMBER_SCALAR;
    if (!dataset->type) return MEMBER_NO_NUMBERS;
    return rank > 2 || !dataset->width || dataset->width > WIDEST ? MEMBER_TOO_WIDE : MEMBER_COLUMN;
}

const char *h5_member_text(h5_member kind)
{
    static const char *const texts[] = {
        [MEMBER_COLUMN] = "is a column",
        [MEMBER_GROUP] = "is a group",
        [MEMBER_SCALAR] = "is a single value",
        [MEMBER_COMPOUND] = "is a compound dataset",
        [MEMBER_NO_NUMBERS] = "holds text or lists of varying length",
        [MEMBER_TOO_WIDE] = "does not have 1 to 255 values in a row",
        [MEMBER_UNREADABLE] =
            "cannot be opened: it is a broken link, damaged, or in a later layout than "
            "HDF5 " H5_VERSION_TEXT " reads (as h5py writes with libver='latest')"};
    return texts[kind];
}

static void describe(h5_dataset *dataset, hid_t file, bool allows_pieces)
{
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, CACHE_SLOTS, CACHE_BYTES, H5D_CHUNK_CACHE_W0_DEFAULT);
    dataset->id = H5Dopen2(file, dataset->name, access);
    const hid_t stored = H5Dget_type(dataset->id), space = H5Dget_space(dataset->id);
    const int rank = H5Sget_simple_extent_ndims(space);
    hsize_t extent[] = {0, 1};
    if (rank == 1 || rank == 2) H5Sget_simple_extent_dims(space, extent, NULL);
    dataset->type = dataset->id > 0 ? type_for(stored) : 0;
    dataset->rows = extent[0];
    dataset->width = extent[1];
    dataset->kind = dataset->id > 0 ? kind_of_dataset(dataset, stored, rank)
                                    : kind_of_unopened(file, dataset->name);
    if (dataset->kind != MEMBER_COLUMN) {
        dataset->width = 1;
        h5_close(dataset->id);
        dataset->id = 0;
    } else if (allows_pieces) {
        find_pieces(dataset, stored);
    }
    h5_close(stored);
    h5_close(space);
    h5_close(access);
}

static hepcl_status allocate_addresses(h5_dataset *dataset, hepcl_error *err)
{
    if (!dataset->piece_rows || !dataset->rows) return HEPCL_OK;
    const uint64_t pieces = (dataset->rows - 1) / dataset->piece_rows + 1;
    dataset->address_count = pieces < MOST_PIECES ? pieces : MOST_PIECES;
    dataset->addresses = calloc(dataset->address_count, sizeof *dataset->addresses);
    return dataset->addresses ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

static hepcl_status list_datasets(h5_file *file, hepcl_error *err)
{
    H5G_info_t group;
    if (H5Gget_info(file->id, &group) < 0) return h5_fail(HEPCL_E_INPUT, file->path, "read", err);
    if (group.nlinks > MOST_DATASETS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s: the top group is past the limit of %d members",
                          file->path, MOST_DATASETS);
    file->datasets = calloc(group.nlinks + 1, sizeof *file->datasets);
    if (!file->datasets) return FAIL_HOST_MEMORY(err);
    const hid_t top = H5Gopen2(file->id, "/", H5P_DEFAULT), grouping = H5Gget_create_plist(top),
                creation = H5Fget_create_plist(file->id);
    unsigned order = 0;
    hsize_t user_block = 0;
    H5Pget_link_creation_order(grouping, &order);
    H5Pget_userblock(creation, &user_block);
    h5_close(top);
    h5_close(grouping);
    h5_close(creation);
    while (file->count < group.nlinks) {
        char name[256];
        if (H5Lget_name_by_idx(file->id, ".", order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME,
                               H5_ITER_INC, file->count, name, sizeof name, H5P_DEFAULT) < 0)
            return h5_fail(HEPCL_E_INPUT, file->path, "read", err);
        h5_dataset *dataset = &file->datasets[file->count++];
        dataset->name = strdup(name);
        if (!dataset->name) return FAIL_HOST_MEMORY(err);
        /* Through a link, the values may be in another file. */
        H5L_info_t link;
        describe(dataset, file->id,
                 !user_block && H5Lget_info(file->id, name, &link, H5P_DEFAULT) >= 0 &&
                     link.type == H5L_TYPE_HARD);
        HEPCL_TRY(allocate_addresses(dataset, err));
    }
    return HEPCL_OK;
}

static hepcl_status check_version(const h5_file *file, hepcl_error *err)
{
    if (H5Aexists(file->id, FORMAT_ATTRIBUTE) <= 0) return HEPCL_OK;
    const hid_t attribute = H5Aopen(file->id, FORMAT_ATTRIBUTE, H5P_DEFAULT),
                space = H5Aget_space(attribute);
    int version = 0;
    if (H5Sget_simple_extent_npoints(space) == 1) H5Aread(attribute, H5T_NATIVE_INT, &version);
    h5_close(space);
    h5_close(attribute);
    if (version == FORMAT_VERSION) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s: its " FORMAT_ATTRIBUTE " is %d, and hepcl %s reads %d", file->path,
                      version, hepcl_version(), FORMAT_VERSION);
}

hepcl_status h5_file_open(h5_file *file, const char *path, hepcl_error *err)
{
    *file = (h5_file){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (file->descriptor < 0)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: cannot open: %s", path, strerror(errno));
    h5_enter();
    const hid_t access = h5_file_access();
    file->id = H5Fopen(path, H5F_ACC_RDONLY, access);
    h5_close(access);
    hepcl_status status =
        file->id < 0 ? h5_fail(HEPCL_E_INPUT, path, "open", err) : check_version(file, err);
    if (status == HEPCL_OK) status = list_datasets(file, err);
    h5_leave();
    return status;
}

void h5_file_close(h5_file *file)
{
    h5_enter();
    for (size_t i = 0; i < file->count; i++) {
        h5_close(file->datasets[i].id);
        free(file->datasets[i].name);
        free((void *)file->datasets[i].addresses);
    }
    h5_close(file->id);
    h5_leave();
    if (file->descriptor >= 0) close(file->descriptor);
    free(file->datasets);
}

const h5_dataset *h5_file_find(const h5_file *file, const char *name)
{
    for (size_t i = 0; i < file->count; i++)
        if (file->datasets[i].id && !strcmp(file->datasets[i].name, name))
            return &file->datasets[i];
    return NULL;
}

static haddr_t look_up_piece(const h5_dataset *dataset, size_t piece)
{
    if (!dataset->has_chunks) return H5Dget_offset(dataset->id);
    haddr_t address = HADDR_UNDEF;
    H5Dget_chunk_info_by_coord(dataset->id, (hsize_t[]){piece * dataset->piece_rows, 0},
                               &(unsigned){0}, &address, &(hsize_t){0});
    return address;
}

/* A writer holds the library's lock nearly all the time. So a reader that has waited for it also
   looks up the next pieces, and the more of them the further it has read in order. */
static haddr_t address_of_piece(const h5_dataset *dataset, uint64_t piece)
{
    if (piece >= dataset->address_count) return HADDR_UNDEF;
    if (dataset->addresses[piece]) return dataset->addresses[piece];
    size_t count = LEAST_LOOKUPS;
    while (count < MOST_LOOKUPS && piece >= count && dataset->addresses[piece - count]) count *= 2;
    h5_enter();
    for (size_t i = piece;
         i < piece + count && i < dataset->address_count && !dataset->addresses[i]; i++)
        dataset->addresses[i] = look_up_piece(dataset, i);
    h5_leave();
    return dataset->addresses[piece];
}

/* The library reads on one thread at a time, which is too slow for a GPU. So this reads the bytes
   from the file itself. Returns false if it cannot; the library then reads them, or says why not.
 */
static bool read_directly(const h5_file *file, const h5_dataset *dataset, uint64_t first,
                          size_t rows, char *to)
{
    const size_t stride = dataset->width * hepcl_type_size(dataset->type);
    while (rows && dataset->piece_rows) {
        const uint64_t within = first % dataset->piece_rows, left = dataset->piece_rows - within;
        const size_t count = rows < left ? rows : left;
        const haddr_t address = address_of_piece(dataset, first / dataset->piece_rows);
        if (address == HADDR_UNDEF ||
            pread(file->descriptor, to, count * stride, (off_t)(address + within * stride)) !=
                (ssize_t)(count * stride))
            return false;
        to += count * stride;
        first += count;
        rows -= count;
    }
    return !rows;
}

hepcl_status h5_file_read(const h5_file *file, const h5_dataset *dataset, uint64_t first,
                          size_t rows, void *to, hepcl_error *err)
{
    if (read_directly(file, dataset, first, rows, to)) return HEPCL_OK;
    h5_enter();
    const h5_rows place = h5_select_rows(dataset->id, first, rows, dataset->width);
    const bool done = H5Dread(dataset->id, h5_type_of(dataset->type), place.in_memory,
                              place.in_file, H5P_DEFAULT, to) >= 0;
    const hepcl_status status =
        done ? HEPCL_OK : h5_fail(HEPCL_E_INPUT, dataset->name, "read", err);
    h5_drop_rows(place);
    h5_leave();
    return failed_in(status, err, "%s", file->path);
}

hepcl_status h5_file_text(const h5_file *file, const char *name, char **out, hepcl_error *err)
{
    h5_enter();
    const hid_t attribute = H5Aopen(file->id, name, H5P_DEFAULT), type = H5Aget_type(attribute),
                space = H5Aget_space(attribute);
    char *text = NULL;
    if (H5Tis_variable_str(type) > 0 && H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, type, (void *)&text);
    *out = text ? strdup(text) : NULL;
    const bool lacks_memory = text && !*out;
    H5free_memory(text);
    h5_close(space);
    h5_close(type);
    h5_close(attribute);
    h5_leave();
    return lacks_memory ? FAIL_HOST_MEMORY(err) : HEPCL_OK;
}
