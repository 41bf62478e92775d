/// \file
/// What `cistern` and `cistern-parquet` send each other through a pipe: a header, then batches.
///
/// They are two programs because Arrow often comes with a C++ runtime and codecs of its own, which
/// must not displace those that HDF5 and MPI were built with.
#pragma once

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cistern::program {

struct TableHeader {
    struct Column {
        std::string name;
        std::string type;         ///< `bool`, `string`, or a number's, such as `uint8`.
        std::uint64_t bytes = 0;  ///< Of a value; of the longest string, where it is known.
    };
    std::uint64_t rows = 0;
    std::vector<Column> columns;
    std::string metadata;

    /// As many as take about 32 MiB, and at most 2^20.
    [[nodiscard]] std::uint64_t rows_per_batch() const {
        std::uint64_t row_bytes = 1;
        for (const Column& column : columns) {
            row_bytes += column.bytes;
        }
        return std::min<std::uint64_t>((32U << 20U) / row_bytes + 1, 1U << 20U);
    }
};

/// The other side has ended, and knows why.
struct ChannelClosed : std::runtime_error {
    ChannelClosed() : std::runtime_error("the transfer broke off") {}
};

/// A batch is its number of rows, then the bytes of each column: values as they lie in memory, a
/// byte for a `bool`, and a zero after each string.
class Channel {
public:
    explicit Channel(std::FILE* stream) noexcept : stream_(stream) {}

    void send_number(std::uint64_t number) { write(&number, sizeof number); }

    void send_bytes(std::string_view bytes) {
        send_number(bytes.size());
        write(bytes.data(), bytes.size());
    }

    void send_header(const TableHeader& header) {
        send_number(header.rows);
        send_bytes(header.metadata);
        send_number(header.columns.size());
        for (const TableHeader::Column& column : header.columns) {
            send_bytes(column.name);
            send_bytes(column.type);
            send_number(column.bytes);
        }
    }

    std::uint64_t receive_number() {
        std::uint64_t number = 0;
        read(&number, sizeof number);
        return number;
    }

    std::string receive_bytes() {
        std::string bytes(receive_number(), '\0');
        read(bytes.data(), bytes.size());
        return bytes;
    }

    TableHeader receive_header() {
        TableHeader header;
        header.rows = receive_number();
        header.metadata = receive_bytes();
        header.columns.resize(receive_number());
        for (TableHeader::Column& column : header.columns) {
            column = {receive_bytes(), receive_bytes(), receive_number()};
        }
        return header;
    }

private:
    void write(const void* bytes, std::size_t size) {
        if (std::fwrite(bytes, 1, size, stream_) != size) {
            throw ChannelClosed();
        }
    }

    void read(void* bytes, std::size_t size) {
        if (std::fread(bytes, 1, size, stream_) != size) {
            throw ChannelClosed();
        }
    }

    std::FILE* stream_;
};

/// The strings in a column's bytes.
inline std::vector<std::string_view> split_strings(std::string_view bytes) {
    std::vector<std::string_view> strings;
    for (; !bytes.empty(); bytes.remove_prefix(strings.back().size() + 1)) {
        strings.push_back(bytes.substr(0, bytes.find('\0')));
    }
    return strings;
}

/// Whether `path` is `ancestor` or lies below it.
inline bool is_within(const std::string& path, const std::string& ancestor) {
    return ancestor.empty() || path == ancestor || path.starts_with(ancestor + '/');
}

}  // namespace cistern::program
