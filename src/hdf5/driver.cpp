#include "hdf5/driver.hpp"

#include "base/message.hpp"
#include "hdf5/file.hpp"
#include "hdf5/properties.hpp"
#include "hdf5/refusals.hpp"
#include "hdf5/space.hpp"
#include "hdf5/storage.hpp"
#include "read/named_file.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace cistern::h5 {
namespace {

/// HDF5 follows a link or a mapping with the access list of the file that has it. This is the
/// driver's part of that list. In a list of Cistern's own it names no file.
struct Referrer {
    std::filesystem::path file;
    std::filesystem::path directory;  ///< Where HDF5 takes that file to lie.
    seal::Trust trust = seal::Trust::nothing;

    /// HDF5 tries a stored name in several places: as it is, and within `directory`. Each try
    /// leads to the one file that `find_named_file` gives for the name.
    [[nodiscard]] std::filesystem::path resolve(const std::filesystem::path& tried) const {
        if (file.empty()) {
            return tried;
        }
        const bool is_within = std::ranges::mismatch(directory, tried).in1 == directory.end();
        const std::filesystem::path name = is_within ? tried.lexically_relative(directory) : tried;
        if (std::optional<std::filesystem::path> found = reader::find_named_file(name, file)) {
            return std::move(*found);
        }
        throw NotFoundError(concat("there is no file ", quote(name.native())));
    }
};

void* copy_referrer(const void* referrer) noexcept {
    try {
        return new Referrer(*static_cast<const Referrer*>(referrer));
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

struct OpenFile : H5FD_t {
    OpenFile(sys::File base, seal::Trust trust)
        : H5FD_t{}, image(std::make_shared<Image>(std::move(base), trust)) {}

    std::shared_ptr<Image> image;
    bool is_read_only = false;
    /// Where HDF5 goes on if the header that it has just begun to read is longer.
    std::uint64_t rest_of_header = 0;
    Referrer as_referrer;
    AddressSpace space;
    std::weak_ptr<Diversion> diversion;
    /// For the chunk that an open dataset has touched last, HDF5 reports the filter mask from
    /// before `H5Dwrite_chunk`. So these are the true masks of reserved chunks, by address. Each
    /// counts only for the identifier that reserved it, since the space may go to another dataset.
    struct Mask {
        hid_t dataset;
        std::uint32_t skipped;
    };
    std::unordered_map<std::uint64_t, Mask> masks;
};

/// Given to HDF5 in place of a chunk's bytes. The driver knows it by its address, and fills it in.
struct Sentinel {
    OpenFile* file = nullptr;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    bool is_fresh = false;  ///< Past all that the file has held so far.
};
thread_local Sentinel sentinel;

/// HDF5's own list of drivers is global too. `H5close` empties it.
hid_t registered_driver = H5I_INVALID_HID;
unsigned shutdowns = 0;

OpenFile& self(H5FD_t* file) { return *static_cast<OpenFile*>(file); }
const OpenFile& self(const H5FD_t* file) { return *static_cast<const OpenFile*>(file); }

/// No exception may cross HDF5's frames: its text goes on the error stack. A file that is not there
/// is no refusal, since HDF5 tries several places for the file behind a link.
template <class Work>
herr_t guarded(Work work) noexcept {
    try {
        work();
        return 0;
    } catch (const NotFoundError& error) {
        push_error(error, H5E_IO, H5E_SYSERRSTR);
    } catch (const FormatError& error) {
        Refusals::note_current();
        push_error(error, H5E_IO, H5E_BADRANGE);
    } catch (const std::exception& error) {
        Refusals::note_current();
        push_error(error, H5E_IO, H5E_SYSERRSTR);
    }
    return -1;
}

H5FD_t* open_file(const char* name, unsigned flags, hid_t access, haddr_t /*limit*/) {
    const bool is_new = (flags & (H5F_ACC_TRUNC | H5F_ACC_EXCL)) != 0;
    const auto* const referrer = static_cast<const Referrer*>(H5Pget_driver_info(access));
    OpenFile* file = nullptr;
    guarded([&] {
        const std::filesystem::path path = referrer != nullptr ? referrer->resolve(name) : name;
        const seal::Trust trust = referrer != nullptr ? referrer->trust : seal::Trust::nothing;
        auto opened = std::make_unique<OpenFile>(
            is_new ? sys::File() : sys::File(path, sys::File::Mode::read), trust);
        opened->is_read_only = (flags & H5F_ACC_RDWR) == 0;
        std::error_code ignored;
        opened->as_referrer = {opened->image->absolute_path(),
                               std::filesystem::absolute(name, ignored).parent_path(), trust};
        file = opened.release();
    });
    return file;
}

/// HDF5 reads this much of a header or a local heap before it knows its size.
bool may_read_ahead(H5FD_mem_t kind, std::size_t size) {
    return size <= 512 &&
           (kind == H5FD_MEM_SUPER || kind == H5FD_MEM_OHDR || kind == H5FD_MEM_LHEAP);
}

herr_t read_bytes(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t address,
                  std::size_t size, void* bytes) {
    if (bytes == &sentinel) {
        sentinel = {&self(file), address, size};
        return 0;
    }
    return guarded([&] {
        const Image& image = *self(file).image;
        const std::span room(static_cast<std::byte*>(bytes), size);
        try {
            if (kind == H5FD_MEM_OHDR && address == self(file).rest_of_header) {
                image.read_what_is_sound(address, room);
            } else if (may_read_ahead(kind, size)) {
                image.read(address, room.first(std::min(size, format::decode::signature_bytes)));
                image.read_what_is_sound(address, room);
            } else {
                image.read(address, room);
            }
            self(file).rest_of_header =
                may_read_ahead(kind, size) && seal::has_own_checksum(room) ? address + size : 0;
        } catch (const FormatError&) {
            if (self(file).is_read_only && image.base().identity() != image.first_identity()) {
                throw ChangedError("the file has been changed since it was opened");
            }
            throw;
        }
    });
}

herr_t write_bytes(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t address,
                   std::size_t size, const void* bytes) {
    return guarded([&] {
        Image& image = *self(file).image;
        if (bytes == &sentinel) {
            sentinel = {&self(file), address, size, address >= image.size()};
            image.forget(address, size);
            image.resize(std::max<std::uint64_t>(image.size(), address + size));
        } else {
            self(file).masks.erase(address);
            const std::span data(static_cast<const std::byte*>(bytes), size);
            const std::shared_ptr<Diversion> diversion = self(file).diversion.lock();
            if (!diversion || !(*diversion)(kind, address, data)) {
                image.write(address, data);
            }
        }
    });
}

haddr_t allocate(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, hsize_t size) {
    AddressSpace& space = self(file).space;
    haddr_t address = HADDR_UNDEF;
    if (space.end() <= file->maxaddr && size <= file->maxaddr - space.end()) {
        guarded([&] { address = space.allocate(size, kind != H5FD_MEM_DRAW); });
    }
    return address;
}

OpenFile& open_file_of(hid_t object) {
    const File file(check(H5Iget_file_id(object), "find an object's file"));
    void* handle = nullptr;
    check(H5Fget_vfd_handle(file, H5P_DEFAULT, &handle), "find an object's file");
    return *static_cast<OpenFile*>(handle);
}

/// Without a `cmp`, no two opens are equal, and creating a file does not first try to open it.
H5FD_class_t driver_class() {
    H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
    driver.version = H5FD_CLASS_VERSION;
    driver.value = 467;  // From the range for private drivers. It is never stored.
#endif
    driver.name = "cistern";
    driver.maxaddr = std::numeric_limits<std::int64_t>::max();
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.terminate = [] {
        registered_driver = H5I_INVALID_HID;
        ++shutdowns;
        return 0;
    };
    driver.fapl_size = sizeof(Referrer);
    driver.fapl_get = [](H5FD_t* file) { return copy_referrer(&self(file).as_referrer); };
    driver.fapl_copy = copy_referrer;
    driver.fapl_free = [](void* referrer) {
        delete static_cast<Referrer*>(referrer);
        return 0;
    };
    driver.open = open_file;
    driver.close = [](H5FD_t* file) {
        delete &self(file);
        return 0;
    };
    driver.query = [](const H5FD_t* file, unsigned long* features) {
        // No other feature: a buffer of HDF5's would copy the sentinel. In a file that exists,
        // blocks of a fixed size would not fit its free space.
        const bool exists = file != nullptr && self(file).image->base().is_open();
        *features = exists ? 0 : H5FD_FEAT_AGGREGATE_METADATA;
        return 0;
    };
    driver.alloc = allocate;
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return self(file).space.end(); };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
        self(file).space.set_end(end);
        return 0;
    };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
        return self(file).image->size();
    };
    driver.get_handle = [](H5FD_t* file, hid_t, void** handle) {
        *handle = &self(file);
        return 0;
    };
    driver.read = read_bytes;
    driver.write = write_bytes;
    driver.truncate = [](H5FD_t* file, hid_t, hbool_t) {
        return guarded([&] { self(file).image->resize(self(file).space.end()); });
    };
    // Only for a driver that has these does HDF5 check whether a file's writer has closed it.
    driver.lock = [](H5FD_t*, hbool_t) { return 0; };
    driver.unlock = [](H5FD_t*) { return 0; };
    const std::initializer_list<H5FD_mem_t> free_lists = H5FD_FLMAP_DICHOTOMY;
    std::ranges::copy(free_lists, driver.fl_map);
    return driver;
}

}  // namespace

unsigned generation() noexcept { return shutdowns; }

Properties driver_access(seal::Trust trust) {
    constexpr std::string_view action = "set up the file driver";
    Properties access = make_properties(H5P_FILE_ACCESS);
    if (registered_driver < 0) {
        const H5FD_class_t driver = driver_class();
        registered_driver = check(H5FDregister(&driver), action);
    }
    const Referrer none{{}, {}, trust};
    check(H5Pset_driver(access, registered_driver, &none), action);
    use_native_connector(access);
    return access;
}

std::shared_ptr<Image> image_of(hid_t object) { return open_file_of(object).image; }

AddressSpace& address_space_of(hid_t object) { return open_file_of(object).space; }

void divert_writes(hid_t file, std::weak_ptr<Diversion> diversion) {
    open_file_of(file).diversion = std::move(diversion);
}

std::optional<ChunkLocation> locate_chunk(hid_t dataset, const Shape& offset) {
    std::uint32_t skipped = 0;
    sentinel = {};
    if (read_stored_chunk(dataset, offset, skipped, &sentinel,
                          std::numeric_limits<std::size_t>::max()) < 0) {
        const Cause cause = take_cause();
        if (is_chunk_absent(dataset, offset, cause)) {
            return std::nullopt;
        }
        fail(cause, "find the chunk at " + to_string(offset));
    }
    if (sentinel.file == nullptr) {
        fail(Cause{"its stored size is 0"}, "find the chunk at " + to_string(offset));
    }
    const auto known = sentinel.file->masks.find(sentinel.address);
    const bool is_known = known != sentinel.file->masks.end() && known->second.dataset == dataset;
    return ChunkLocation{sentinel.address, sentinel.size,
                         is_known ? known->second.skipped : skipped};
}

std::uint64_t reserve_chunk(hid_t dataset, const Shape& offset, std::uint64_t size,
                            std::uint32_t skipped) {
    const Extents position = to_extents(offset);
    const auto enter = [&](std::uint64_t bytes) {
        check(H5Dwrite_chunk(dataset, H5P_DEFAULT, skipped, position.data(), bytes, &sentinel),
              "reserve a chunk");
    };
    enter(size);
    // HDF5 updates the mask of an existing chunk only along with its size.
    if (!sentinel.is_fresh && locate_chunk(dataset, offset).value().skipped != skipped) {
        enter(size + 1);
        enter(size);
    }
    sentinel.file->masks[sentinel.address] = {dataset, skipped};
    return sentinel.address;
}

}  // namespace cistern::h5
