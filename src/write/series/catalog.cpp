#include "write/series/catalog.hpp"

#include "base/sys/directory.hpp"
#include "read/series/temporary.hpp"
#include "write/series/draft.hpp"

namespace cistern::series {

bool Catalog::recover(bool insist) const {
    const bool has_renamed = restore_names();
    return (pattern().is_one_file() && sys::is_present(target(0)) &&
            series::recover(target(0), insist)) ||
           has_renamed;
}

bool Catalog::restore_names() const {
    bool has_restored = false;
    for (const std::string& name : sys::file_names(pattern().directory())) {
        const std::optional<std::string_view> proper = backed_up_name(name);
        if (!proper || !pattern().includes(*proper)) {
            continue;
        }
        if (const std::filesystem::path path = pattern().directory() / *proper;
            !sys::is_present(path)) {
            restore_name(path);
            has_restored = true;
        }
    }
    return has_restored;
}

}  // namespace cistern::series
