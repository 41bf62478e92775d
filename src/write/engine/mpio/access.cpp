#include "write/engine/mpio/access.hpp"

#include "base/message.hpp"
#include "base/sys/file_system.hpp"
#include "hdf5/file.hpp"
#include "hdf5/properties.hpp"
#include "write/engine/tree.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <charconv>

namespace cistern::engine::mpio {
namespace {

class Hints {
public:
    explicit Hints(MPI_Info given) {
        comm::check(given == MPI_INFO_NULL ? MPI_Info_create(&info_) : MPI_Info_dup(given, &info_));
    }
    /// The second name of each is the only one that Open MPI reads before 4.1.6.
    explicit Hints(const sys::Striping& striping) : Hints(MPI_INFO_NULL) {
        for (const auto& [key, value] : {std::pair{"striping_factor", striping.count},
                                         {"stripe_width", striping.count},
                                         {"striping_unit", striping.unit_bytes},
                                         {"stripe_size", striping.unit_bytes}}) {
            if (value != 0) {
                set_default(key, std::to_string(value).c_str());
            }
        }
    }
    Hints(const Hints&) = delete;
    Hints& operator=(const Hints&) = delete;
    ~Hints() { MPI_Info_free(&info_); }

    [[nodiscard]] MPI_Info get() const noexcept { return info_; }

    void set_default(const char* key, const char* value) const {
        int length = 0;
        int is_set = 0;
        comm::check(MPI_Info_get_valuelen(info_, key, &length, &is_set));
        if (is_set == 0) {
            comm::check(MPI_Info_set(info_, key, value));
        }
    }

private:
    MPI_Info info_ = MPI_INFO_NULL;
};

#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
/// Open MPI 4 builds the name of a lock file from the path, in a buffer of 256 bytes.
constexpr std::size_t most_path_bytes = 235;
#else
constexpr std::size_t most_path_bytes = SIZE_MAX;
#endif

/// Opens a file on this rank alone, and closes it again.
bool try_to_open(const std::filesystem::path& path, int mode, MPI_Info hints) {
    MPI_File file = MPI_FILE_NULL;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    const int result = MPI_File_open(MPI_COMM_SELF, path.c_str(), mode, hints, &file);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    if (result == MPI_SUCCESS) {
        MPI_File_close(&file);
    }
    return result == MPI_SUCCESS;
}

std::int64_t number_in(MPI_Info hints, const char* key) {
    std::array<char, 32> text{};
    int is_set = 0;
    comm::check(MPI_Info_get(hints, key, text.size() - 1, text.data(), &is_set));
    std::int64_t number = 0;
    const auto parsed = std::from_chars(text.begin(), text.end(), number);
    return *parsed.ptr == '\0' ? number : 0;
}

}  // namespace

void keep_all_metadata(hid_t file_access) {
    const char* const action = "tune the metadata cache";
    H5AC_cache_config_t cache{};
    cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
    h5::check(H5Pget_mdc_config(file_access, &cache), action);
    cache.evictions_enabled = false;
    cache.incr_mode = H5C_incr__off;
    cache.flash_incr_mode = H5C_flash_incr__off;
    cache.decr_mode = H5C_decr__off;
    h5::check(H5Pset_mdc_config(file_access, &cache), action);
}

h5::Properties make_access(MPI_Comm comm, MPI_Info hints) {
    const Hints safe(hints);
    // HDF5 does make independent calls, and hangs in its create where this hint denies that.
    comm::check(MPI_Info_set(safe.get(), "romio_no_indep_rw", "false"));
    // To write scattered metadata, ROMIO would read and write back the raw data in between. That
    // undoes what other nodes still hold in their caches.
    safe.set_default("romio_ds_write", "disable");
    safe.set_default("romio_cb_write", "disable");

    const char* const action = "set up MPI-IO";
    h5::Properties access = h5::make_properties(H5P_FILE_ACCESS);
    h5::check(H5Pset_fapl_mpio(access, comm, safe.get()), action);
    h5::check(H5Pset_coll_metadata_write(access, true), action);
    h5::use_native_connector(access);
    tune_metadata(access);
    // Calls that change the file read metadata collectively: rank 0 broadcasts it. If its cache
    // holds an object header that another rank's has evicted, they differ on the size of the
    // message, and that rank fails alone. Independent writes make the caches differ.
    keep_all_metadata(access);
    return access;
}

void check_path(const std::filesystem::path& path) {
    if (path.native().size() > most_path_bytes) {
        throw UsageError(concat("the mpio engine cannot open ", quote(path.native()),
                                ": Open MPI 4 takes paths of at most ", most_path_bytes, " bytes"));
    }
}

std::string name_for_mpi_io(const std::filesystem::path& path) {
    if (path.native().find(':') == std::string::npos || !std::filesystem::is_regular_file(path)) {
        return path;
    }
    if (try_to_open(path, MPI_MODE_RDONLY, MPI_INFO_NULL)) {
        return path;
    }
    const sys::File file(path, sys::File::Mode::read);
    return (sys::file_system_of(file) == sys::FileSystem::nfs ? "nfs:" : "ufs:") + path.native();
}

sys::Striping striping_in(MPI_Info hints) {
    if (hints == MPI_INFO_NULL) {
        return {};
    }
    return {number_in(hints, "striping_factor"), number_in(hints, "striping_unit")};
}

sys::File create_striped(const std::filesystem::path& path, const sys::Striping& striping) {
    using Mode = sys::File::Mode;
    sys::File file(path, Mode::create_new);
    if (striping != sys::Striping() && path.native().size() <= most_path_bytes) {
        // From 4.1.6 on, Open MPI gives a file on Lustre a mode of its own. The plain file shows
        // what the umask, or the directory's access control list, makes of it.
        struct stat plain {};
        if (fstat(file.descriptor(), &plain) != 0) {
            sys::throw_errno("examine", path);
        }
        file = {};
        unlink(path.c_str());
        try_to_open(path, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY, Hints(striping).get());
        // If that has failed, this does without the hints, or else names the cause.
        try {
            file = sys::File(path, Mode::update_or_create);
        } catch (const Error&) {
            unlink(path.c_str());
            throw;
        }
        // A file system without modes may refuse.
        fchmod(file.descriptor(), plain.st_mode & ALLPERMS);
    }
    if (striping != sys::Striping()) {
        sys::stripe_on_cephfs(file, striping);
    }
    return file;
}

bool prepare_for_nfs(const comm::Communicator& comm, const std::filesystem::path& path,
                     series::Draft* draft) {
    std::uint64_t is_on_nfs = 0;
    comm.together([&] {
        const sys::File file(path, sys::File::Mode::update);
        is_on_nfs = sys::file_system_of(file) == sys::FileSystem::nfs ? 1 : 0;
    });
    comm.maximise({&is_on_nfs, 1});
    if (is_on_nfs != 0) {
        comm.together([&] {
            if (draft != nullptr) {
                draft->move_lock_aside();
            }
        });
    }
    return is_on_nfs != 0;
}

}  // namespace cistern::engine::mpio
