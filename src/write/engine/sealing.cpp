#include "write/engine/sealing.hpp"

#include "base/sys/hazards.hpp"
#include "read/sections.hpp"
#include "write/comm/ask_root.hpp"

namespace cistern::engine {
namespace {

template <class Item>
std::vector<Item> gather_on_root(const comm::Communicator& comm, std::vector<Item> mine,
                                 const Outcome& outcome) {
    if (comm.size() == 1 && !outcome) {
        return mine;
    }
    return comm::gather_lists<Item>(comm, mine, outcome).items;
}

/// Collective. On the first of these ranks, the records of all.
seal::Extents records_of(const comm::Communicator& comm, transport::LocalFile& file) {
    seal::Extents mine;
    Outcome outcome;
    attempt(outcome, [&] { mine = file.take_records(); });
    return gather_on_root(comm, std::move(mine), outcome);
}

/// Writes a node's tables from `address` on or, without a file, only counts. Returns their end.
std::uint64_t write_tables(std::span<const seal::Extent> extents, std::uint64_t address,
                           transport::SharedFile* file, seal::PageRefs& tops) {
    const std::uint64_t start = address;
    std::vector<std::byte> pages;
    const auto put = [&](const std::vector<std::byte>& page) {
        if (file != nullptr) {
            pages.insert(pages.end(), page.begin(), page.end());
        }
        return std::exchange(address, address + page.size());
    };
    tops = seal::TableWriter({put}, 0).stretches(extents);
    if (file != nullptr) {
        sys::check_size_limit(file->local().path(), address);
        file->output().write(start, pages);
        file->output().flush();
    }
    return address;
}

/// The parts of `ranges`, which ascend, that have this rank's even share of their bytes.
std::vector<FileRange> share_of(const comm::Communicator& comm, std::span<const FileRange> ranges) {
    return even_share(ranges, static_cast<std::size_t>(comm.rank()),
                      static_cast<std::size_t>(comm.size()), seal::batch_bytes);
}

}  // namespace

h5::Ending gather_records(transport::SharedFile& file) {
    return {.records = records_of(file.comm(), file.local())};
}

h5::Ending store_tables_of_nodes(transport::SharedFile& file, bool durable,
                                 std::vector<FileRange>& own_ranges) {
    const comm::Communicator& comm = file.comm();
    const std::size_t node = file.nodes().node_of(comm.rank());
    if (file.nodes().nodes() == 1) {
        own_ranges = {{0, file.space().end()}};
        return gather_records(file);
    }
    file.share_space();
    const comm::Communicator neighbours(comm, static_cast<int>(node));
    h5::Ending ending;
    seal::Extents extents;
    seal::PageRefs tops;
    std::uint64_t table_bytes = 0;
    comm.together([&] {
        ending.records = records_of(neighbours, file.local());
        own_ranges = neighbours.is_root() ? file.space().taken_by(node) : std::vector<FileRange>();
        if (neighbours.is_root() && node != 0) {
            extents = seal::settle(std::exchange(*ending.records, {}), {.zeros = own_ranges});
            seal::read_back(extents, 1,
                            std::bind_front(&transport::LocalFile::read, &file.local()));
            // No address takes more room in a page than this one.
            constexpr std::uint64_t far = limits::dataset_bytes;
            table_bytes = write_tables(extents, far, nullptr, tops) - far;
        }
    });
    std::vector<std::uint64_t> sizes(file.nodes().nodes());
    sizes[node] = table_bytes;
    comm.maximise(sizes);
    Outcome outcome;
    file.relay(durable, outcome, [&] {
        for (std::size_t owner = 1; owner < sizes.size(); ++owner) {
            const std::uint64_t address = file.space().take(owner, sizes[owner]);
            if (owner == node && table_bytes > 0) {
                write_tables(extents, address, &file, tops);
            }
        }
    });
    ending.other_tables = gather_on_root(comm, std::move(tops), outcome);
    return ending;
}

void seal_by_reading(const comm::Communicator& comm, const std::filesystem::path& path,
                     const sys::File* file) {
    seal::Surroundings all;
    const std::string packed = comm.from_root([&] {
        file->duplicate().close();  // Then other nodes see what it has written.
        all = reader::sections_of(path, reader::Scrutiny::none).parts;
        return pack_ranges(all.kept);
    });
    seal::Extents mine;
    Outcome outcome;
    attempt(outcome, [&] {
        mine = seal::settle({}, {.kept = share_of(comm, unpack_ranges(packed))});
        if (!mine.empty()) {
            const sys::UncachedFile opened(transport::open_shared(path, sys::File::Mode::read));
            seal::read_back(mine, 1,
                            [&](auto address, auto bytes) { opened.get().read(address, bytes); });
        }
    });
    seal::Extents records = gather_on_root(comm, std::move(mine), outcome);
    comm.together([&] {
        if (comm.is_root()) {
            h5::Image image(file->duplicate(), seal::Trust::everything);
            image.resize(image.change().old_seal().end());
            image.change().surroundings().add(all);
            h5::end_image(image, {.records = std::move(records)});
            image.save(*file);
            // Under the superblock that libhdf5 left, a torn file would pass for an unsealed one.
            sys::write_back_first_page(*file);
        }
    });
}

}  // namespace cistern::engine
