#include "write/clock/runtimes.hpp"

#include "base/nearby.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <span>

namespace cistern::clock {
namespace {

constexpr std::array<std::string_view, 5> runtime_libraries{"libgfortran", "libifcore",
                                                            "libifcoremt", "libmpi", "libmpich"};
constexpr std::array<std::string_view, 2> runtime_prefixes{"_gfortran", "for__"};

/// Where a function lies: in which file, and at which of that file's own addresses.
struct Place {
    const char* file;  ///< Empty for the program itself.
    std::uintptr_t address;
};

std::optional<Place> place_of(std::uintptr_t address) {
    Place place{"", address};
    const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* sought) {
        Place& found = *static_cast<Place*>(sought);
        const std::uintptr_t within = found.address - object->dlpi_addr;
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD && within - segment.p_vaddr < segment.p_memsz) {
                found = {object->dlpi_name, within};
                return 1;
            }
        }
        return 0;
    };
    return dl_iterate_phdr(visit, &place) != 0 ? std::optional(place) : std::nullopt;
}

/// None if the file cannot be read.
template <class Record>
std::vector<Record> read_records(std::ifstream& file, std::uint64_t offset, std::size_t count) {
    std::vector<Record> records(count);
    file.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(records.data()),
              static_cast<std::streamsize>(count * sizeof(Record)));
    return file ? records : std::vector<Record>();
}

/// From the file's full symbol table, since `dladdr` knows only exported names. Empty if unknown.
std::string function_at(const Place& place) {
    std::ifstream file(*place.file == '\0' ? "/proc/self/exe" : place.file, std::ios::binary);
    const auto header = read_records<ElfW(Ehdr)>(file, 0, 1);
    if (header.empty()) {
        return {};
    }
    const auto sections = read_records<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum);
    const auto table = std::ranges::find(sections, ElfW(Word){SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
    if (table == sections.end() || table->sh_link >= sections.size()) {
        return {};
    }
    std::string name;
    for (const auto& symbol :
         read_records<ElfW(Sym)>(file, table->sh_offset, table->sh_size / sizeof(ElfW(Sym)))) {
        if (symbol.st_value == place.address && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
            const std::uint64_t offset = sections[table->sh_link].sh_offset + symbol.st_name;
            std::getline(file.seekg(static_cast<std::streamoff>(offset)), name, '\0');
            break;
        }
    }
    return name;
}

}  // namespace

bool is_in_runtime(std::uintptr_t address) {
    const std::optional<Place> place = place_of(address);
    if (!place) {
        return false;
    }
    // As in libmpi.so.12, libmpi_cray.so, or libgfortran-040039e1.so in a Python package.
    const std::string_view file = last_part(place->file);
    if (std::ranges::count(runtime_libraries, file.substr(0, file.find_first_of(".-_"))) > 0) {
        return true;
    }
    const std::string function = function_at(*place);
    return std::ranges::any_of(runtime_prefixes,
                               [&](auto prefix) { return function.starts_with(prefix); });
}

}  // namespace cistern::clock
