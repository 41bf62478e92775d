#include "write/history/file.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/ending.hpp"
#include "hdf5/file.hpp"
#include "hdf5/filters.hpp"
#include "hdf5/free_list.hpp"
#include "hdf5/naming.hpp"
#include "read/history.hpp"
#include "read/series/temporary.hpp"
#include "read/source.hpp"
#include "write/history/table.hpp"
#include "write/series/draft.hpp"
#include "write/series/removal.hpp"

#include <algorithm>

namespace cistern::history {
namespace {

namespace fs = std::filesystem;
using Start = series::Draft::Start;

/// Copying and syncing this much takes about as long as the syncs of a journal.
constexpr std::uint64_t most_copied_bytes = 4 * MiB;

/// What a file was found to be.
struct Stored {
    sys::Identity identity;
    std::uint64_t rows = 0;
    std::uint64_t kept = 0;  ///< Those before the first new row.
};

/// Nothing if the file is missing.
std::optional<Stored> inspect(const fs::path& path, const Rows& next) {
    series::restore_name(path);
    if (!sys::is_present(path)) {
        return std::nullopt;
    }
    const auto source = std::make_shared<const reader::Source>(path);
    const std::optional<std::uint64_t> rows = reader::history_rows(*source);
    if (!rows) {
        throw UsageError(concat(quote(path.native()), " is no history; move that file away, or ",
                                "give the history another name"));
    }
    const Reader in(source);
    const auto stays = [&](std::uint64_t row) {
        return next.empty() || in.read<std::int64_t>(reader::history_axis, {{row}, {1}}).front() <
                                   next.iterations().front();
    };
    std::uint64_t kept = *rows;
    if (kept > 0 && !stays(kept - 1)) {
        for (std::uint64_t low = 0; low < kept;) {
            const std::uint64_t middle = low + (kept - low) / 2;
            stays(middle) ? low = middle + 1 : kept = middle;
        }
    }
    return Stored{source->file().disk().identity(), *rows, kept};
}

Start way_to_start(const std::optional<Stored>& stored) {
    if (!stored || stored->kept == 0) {
        return stored ? Start::empty : Start::first;
    }
    const bool only_adds = stored->kept == stored->rows;
    return only_adds && stored->identity.size > most_copied_bytes ? Start::in_place : Start::copy;
}

h5::File create_table(const series::Draft& draft) {
    const h5::Properties access = h5::driver_access();
    h5::set_format_bounds(access);
    const char* const path = draft.path().c_str();
    h5::File file(h5::check(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access), "create", path));
    start_table(file);
    return file;
}

h5::File open_table(const series::Draft& draft, bool seals) {
    h5::register_filters();
    h5::File file = h5::open_for_editing(draft.path());
    if (seals) {
        h5::prepare_first_seal(*h5::image_of(file));
    }
    h5::load_free_list(file, draft.journal());
    return file;
}

void store_rows(const fs::path& path, const Rows& rows, FileOptions options) {
    const h5::Quiet quiet;
    const std::optional<Stored> stored = inspect(path, rows);
    series::Draft draft(path, way_to_start(stored), options.durable);
    if (stored && draft.found() != stored->identity) {
        throw ChangedError(concat("another job is writing ", quote(path.native()), " too"));
    }
    const std::uint64_t kept = stored ? stored->kept : 0;
    h5::File file = kept == 0 ? create_table(draft) : open_table(draft, options.seals);
    extend_table(file, kept, rows);
    if (options.has_data_group) {
        h5::ensure_object(file, "data");
    }

    const auto image = h5::image_of(file);
    h5::end_image(*image, {.seals = options.seals,
                           .records = seal::Extents(),
                           .free = h5::close_edit(std::move(file))});
    if (draft.in_place()) {
        image->save(draft.file(), *draft.journal());
    } else {
        image->save(draft.file());
    }
    draft.publish();
}

/// Damage to a history must not stop the job that writes it. Returns false if `work` has met some,
/// and the file is out of the way.
bool unless_damaged(const fs::path& path, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const FormatError& error) {
        if (error.code() != ErrorCode::format) {
            throw;
        }
        warn(concat("the history starts anew, since its file is damaged and was set aside as ",
                    quote(series::rename_damaged(path)), ": ", error.what()));
        return false;
    }
}

}  // namespace

void prepare_file(const fs::path& path, FileOptions options) {
    std::ranges::for_each(series::abandoned_files(series::Pattern(path)), series::remove_leftover);
    bool exists = false;
    const auto recover = [&] {
        exists = inspect(path, {}).has_value();
        if (exists) {
            series::recover(path);
        }
    };
    if (!unless_damaged(path, recover) || !exists) {
        store_rows(path, {}, options);
    }
}

void write_rows(const fs::path& path, const Rows& rows, FileOptions options) {
    if (!unless_damaged(path, [&] { store_rows(path, rows, options); })) {
        store_rows(path, rows, options);
    }
}

}  // namespace cistern::history
