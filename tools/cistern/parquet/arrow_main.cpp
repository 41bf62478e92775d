/// \file
/// `cistern-parquet`, the only part that links Apache Arrow. `cistern` starts it, as
///
///     cistern-parquet write FILE              a table from standard input
///     cistern-parquet read FILE [COLUMN...]   a table to standard output
#include "parquet/channel.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>

namespace cistern::program {
namespace {

constexpr auto metadata_key = "cistern";

void check(const arrow::Status& status, const std::string& context = "") {
    if (!status.ok()) {
        throw std::runtime_error(context + status.message());
    }
}

template <class T>
T take(arrow::Result<T> result) {
    check(result.status());
    return std::move(result).ValueUnsafe();
}

std::map<std::string, std::shared_ptr<arrow::DataType>> known_types() {
    return {
        {"bool", arrow::boolean()},   {"string", arrow::utf8()},     {"int8", arrow::int8()},
        {"uint8", arrow::uint8()},    {"int16", arrow::int16()},     {"uint16", arrow::uint16()},
        {"int32", arrow::int32()},    {"uint32", arrow::uint32()},   {"int64", arrow::int64()},
        {"uint64", arrow::uint64()},  {"float16", arrow::float16()}, {"float32", arrow::float32()},
        {"float64", arrow::float64()}};
}

std::string about(const std::string& column) { return "column \"" + column + "\": "; }

std::shared_ptr<arrow::Array> to_array(const arrow::Field& field, std::int64_t rows,
                                       std::string bytes) {
    if (field.type()->id() == arrow::Type::BOOL) {
        arrow::BooleanBuilder builder;
        check(builder.AppendValues(reinterpret_cast<const std::uint8_t*>(bytes.data()), rows));
        return take(builder.Finish());
    }
    if (field.type()->id() == arrow::Type::STRING) {
        arrow::StringBuilder builder;
        for (const std::string_view text : split_strings(bytes)) {
            check(builder.Append(text));
        }
        std::shared_ptr<arrow::Array> array = take(builder.Finish());
        check(array->ValidateFull(), about(field.name()));
        return array;
    }
    return arrow::MakeArray(arrow::ArrayData::Make(
        field.type(), rows, {nullptr, arrow::Buffer::FromString(std::move(bytes))}, 0));
}

/// Each batch becomes a row group.
void write_file(const std::string& path) {
    Channel channel(stdin);
    const TableHeader header = channel.receive_header();
    parquet::WriterProperties::Builder properties;
    properties.compression(parquet::Compression::ZSTD)->disable_dictionary();
    arrow::FieldVector fields;
    for (const TableHeader::Column& column : header.columns) {
        fields.push_back(arrow::field(column.name, known_types().at(column.type), false));
        if (column.type == "string") {
            properties.enable_dictionary(column.name);
        }
    }
    const auto schema =
        arrow::schema(fields, arrow::key_value_metadata({metadata_key}, {header.metadata}));
    const auto file = take(arrow::io::FileOutputStream::Open(path));
    const auto writer = take(parquet::arrow::FileWriter::Open(
        *schema, arrow::default_memory_pool(), file, properties.build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    for (std::uint64_t done = 0; done < header.rows;) {
        const auto rows = static_cast<std::int64_t>(channel.receive_number());
        arrow::ArrayVector arrays;
        for (const auto& field : fields) {
            arrays.push_back(to_array(*field, rows, channel.receive_bytes()));
        }
        check(writer->WriteTable(*arrow::Table::Make(schema, arrays), rows));
        done += static_cast<std::uint64_t>(rows);
    }
    check(writer->Close());
    check(file->Close());
}

std::string type_name(const arrow::Field& field) {
    const arrow::DataType* type = field.type().get();
    if (type->id() == arrow::Type::DICTIONARY) {
        type = static_cast<const arrow::DictionaryType&>(*type).value_type().get();
    }
    if (type->id() == arrow::Type::LARGE_STRING || type->id() == arrow::Type::STRING_VIEW) {
        return "string";
    }
    for (const auto& [name, known] : known_types()) {
        if (type->Equals(known)) {
            return name;
        }
    }
    throw std::runtime_error(about(field.name()) + "HDF5 has no type " + type->ToString() +
                             "; choose other columns with --column");
}

std::string_view string_at(const arrow::Array& array, std::int64_t row) {
    switch (array.type_id()) {
        case arrow::Type::DICTIONARY: {
            const auto& codes = static_cast<const arrow::DictionaryArray&>(array);
            return string_at(*codes.dictionary(), codes.GetValueIndex(row));
        }
        case arrow::Type::LARGE_STRING:
            return static_cast<const arrow::LargeStringArray&>(array).GetView(row);
        case arrow::Type::STRING_VIEW:
            return static_cast<const arrow::StringViewArray&>(array).GetView(row);
        default:
            return static_cast<const arrow::StringArray&>(array).GetView(row);
    }
}

/// A missing floating-point value becomes NaN, which is how pandas stores NaN.
std::string to_bytes(const arrow::Array& array, const TableHeader::Column& column) {
    if (array.null_count() != 0 && !column.type.starts_with("float")) {
        throw std::runtime_error(about(column.name) + "HDF5 has no missing values of type " +
                                 column.type + "; fill them in, or use --column");
    }
    std::string bytes;
    if (column.type == "string" || column.type == "bool") {
        for (std::int64_t row = 0; row < array.length(); ++row) {
            if (column.type == "bool") {
                bytes += static_cast<const arrow::BooleanArray&>(array).Value(row) ? '\1' : '\0';
            } else if (const auto text = string_at(array, row); text.find('\0') == text.npos) {
                bytes.append(text).push_back('\0');
            } else {
                throw std::runtime_error(about(column.name) + "a string holds a zero byte");
            }
        }
        return bytes;
    }
    bytes.assign(array.data()->GetValues<char>(1, array.offset() * array.type()->byte_width()),
                 static_cast<std::size_t>(array.length()) * column.bytes);
    for (std::int64_t row = 0; array.null_count() != 0 && row < array.length(); ++row) {
        if (array.IsNull(row)) {  // All bits set are a NaN at every width.
            std::fill_n(bytes.begin() + row * array.type()->byte_width(), column.bytes, '\xff');
        }
    }
    return bytes;
}

class TableFile {
public:
    explicit TableFile(const std::string& path) {
        parquet::ReaderProperties streaming;
        streaming.enable_buffered_stream();
        parquet::ArrowReaderProperties properties;
        properties.set_pre_buffer(false);
        parquet::arrow::FileReaderBuilder builder;
        check(builder.OpenFile(path, false, streaming));
        reader_ = take(builder.properties(properties)->Build());
        check(reader_->GetSchema(&schema_));
    }

    void send(const std::vector<std::string>& chosen) {
        TableHeader header;
        header.rows = static_cast<std::uint64_t>(reader_->parquet_reader()->metadata()->num_rows());
        if (schema_->metadata()) {
            header.metadata = schema_->metadata()->Get(metadata_key).ValueOr("");
        }
        std::vector<int> leaves;
        for (const parquet::arrow::SchemaField& entry : reader_->manifest().schema_fields) {
            const std::string& name = entry.field->name();
            if (chosen.empty() || std::ranges::any_of(chosen, std::bind_front(is_within, name))) {
                header.columns.push_back(describe(entry));
                leaves.push_back(entry.column_index);
            }
        }
        Channel channel(stdout);
        channel.send_header(header);
        for_each_batch(leaves, header.rows_per_batch(), [&](const arrow::RecordBatch& batch) {
            channel.send_number(static_cast<std::uint64_t>(batch.num_rows()));
            for (std::size_t i = 0; i < leaves.size(); ++i) {
                channel.send_bytes(to_bytes(*batch.columns()[i], header.columns[i]));
            }
        });
    }

private:
    /// HDF5 needs the longest string's length first, which takes a pass over the column.
    TableHeader::Column describe(const parquet::arrow::SchemaField& entry) {
        TableHeader::Column column{entry.field->name(), type_name(*entry.field), 1};
        if (column.type == "string") {
            for_each_batch({entry.column_index}, 4096, [&](const arrow::RecordBatch& batch) {
                const std::string bytes = to_bytes(*batch.column(0), column);
                for (const std::string_view text : split_strings(bytes)) {
                    column.bytes = std::max<std::uint64_t>(column.bytes, text.size());
                }
            });
        } else if (column.type != "bool") {
            column.bytes = static_cast<std::uint64_t>(entry.field->type()->byte_width());
        }
        return column;
    }

    void for_each_batch(const std::vector<int>& leaves, std::uint64_t rows,
                        const std::function<void(const arrow::RecordBatch&)>& visit) {
        std::vector<int> groups(static_cast<std::size_t>(reader_->num_row_groups()));
        std::iota(groups.begin(), groups.end(), 0);
        reader_->set_batch_size(static_cast<std::int64_t>(rows));
        const auto batches = take(reader_->GetRecordBatchReader(groups, leaves));
        while (const auto batch = take(batches->Next())) {
            visit(*batch);
        }
    }

    std::unique_ptr<parquet::arrow::FileReader> reader_;
    std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace
}  // namespace cistern::program

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    try {
        if (words.size() == 2 && words[0] == "write") {
            cistern::program::write_file(words[1]);
        } else if (words.size() >= 2 && words[0] == "read") {
            cistern::program::TableFile(words[1]).send({words.begin() + 2, words.end()});
        } else {
            throw std::runtime_error("This is a part of `cistern export` and `cistern import`.");
        }
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
