// A file is a series of TFRecords, each an Event of TensorFlow's event.proto. The few fields that
// are needed are coded here, which spares every build a dependency on protobuf.
#include <fmt/format.h>
#include <fnmatch.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/events.h>
#include <poynting/data/internal/files.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <fstream>

namespace poynting::data {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t largest_file = 1 << 30;
constexpr std::string_view name_start = "events.out.tfevents.";

enum Wire : std::uint8_t { varint = 0, fixed64 = 1, sized = 2, fixed32 = 5 };
constexpr std::uint64_t key(int number, Wire wire) { return number << 3 | wire; }
constexpr std::uint64_t wall_time_key = key(1, fixed64), step_key = key(2, varint),
                        version_key = key(3, sized), summary_key = key(5, sized),
                        session_key = key(7, sized), status_key = key(1, varint),
                        value_key = key(1, sized), tag_key = key(1, sized),
                        scalar_key = key(2, fixed32);
constexpr std::uint64_t session_start = 1;

/// CRC-32C, masked as TFRecord has it.
std::uint32_t checksum(std::string_view bytes) {
  static constexpr std::array table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t i = 0; i < remainders.size(); ++i) {
      remainders[i] = i;
      for (int bit = 0; bit < 8; ++bit)
        remainders[i] = remainders[i] >> 1 ^ (remainders[i] & 1) * 0x82F63B78;
    }
    return remainders;
  }();
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) crc = table[(crc ^ byte) & 0xFF] ^ crc >> 8;
  return std::rotr(~crc, 15) + 0xA282EAD8;
}

std::string little_endian(std::uint64_t value, int count) {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

std::uint64_t number_in(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;)
    value = value << 8 | static_cast<unsigned char>(bytes[i]);
  return value;
}

std::string as_varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string sized_field(std::uint64_t field, std::string_view bytes) {
  return (as_varint(field) + as_varint(bytes.size())).append(bytes);
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string record_of(std::int64_t step, const std::string& content) {
  const std::string event = as_varint(wall_time_key) +
                            little_endian(std::bit_cast<std::uint64_t>(seconds_now()), 8) +
                            as_varint(step_key) + as_varint(step) + content;
  const std::string length = little_endian(event.size(), 8);
  return length + little_endian(checksum(length), 4) + event + little_endian(checksum(event), 4);
}

std::optional<std::uint64_t> take_varint(std::string_view& rest) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

struct Field {
  std::uint64_t key, number;
  std::string_view bytes;
};

/// Those before the first fault.
std::vector<Field> fields_of(std::string_view rest) {
  std::vector<Field> fields;
  while (const std::optional<std::uint64_t> field = take_varint(rest)) {
    const std::uint64_t wire = *field & 7;
    std::optional<std::uint64_t> number;
    if (wire == fixed32 || wire == fixed64) number = wire == fixed32 ? 4 : 8;
    if (wire == varint || wire == sized) number = take_varint(rest);
    if (!number || (wire != varint && *number > rest.size())) break;
    const std::string_view bytes = rest.substr(0, wire == varint ? 0 : *number);
    rest.remove_prefix(bytes.size());
    fields.push_back({*field, wire == varint || wire == sized ? *number : number_in(bytes), bytes});
  }
  return fields;
}

void drop_from(double step, Series& series) {
  while (!series.steps.empty() && series.steps.back() >= step) {
    series.steps.pop_back();
    series.values.pop_back();
  }
}

void read_event(std::string_view event, std::map<std::string, Series>& all) {
  double step = 0;
  for (const Field& field : fields_of(event)) {
    if (field.key == step_key) step = static_cast<double>(field.number);
    if (field.key == session_key) {
      for (auto& entry : all) drop_from(step, entry.second);
    }
    if (field.key != summary_key) continue;
    for (const Field& value : fields_of(field.bytes)) {
      const std::vector<Field> parts = fields_of(value.bytes);
      if (parts.size() != 2 || parts[0].key != tag_key || parts[1].key != scalar_key) continue;
      Series& series = all[std::string(parts[0].bytes)];
      drop_from(step, series);
      series.steps.push_back(step);
      series.values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(parts[1].number)));
    }
  }
}

/// In the order of their names, as TensorBoard takes them.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (fnmatch(event_files.data(), file.filename().c_str(), 0) == 0) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

EventWriter::EventWriter(const fs::path& folder, std::int64_t first_step) {
  // The name must come after the others', even within one second or on a node whose clock is late.
  auto stamp = static_cast<std::uint64_t>(seconds_now());
  for (const fs::path& file : files_in(folder)) {
    const std::string name = file.filename();
    stamp =
        std::max<std::uint64_t>(stamp, std::strtoull(&name[name_start.size()], nullptr, 10) + 1);
  }
  file_ = folder / fmt::format("{}{:010}.poynting", name_start, stamp);
  pending_ = record_of(0, sized_field(version_key, "brain.Event:2")) +
             record_of(first_step + 1,
                       sized_field(session_key, as_varint(status_key) + as_varint(session_start)));
}

void EventWriter::add(std::int64_t step,
                      const std::vector<std::pair<std::string, double>>& scalars) {
  std::string summary;
  for (const auto& [tag, value] : scalars) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    summary += sized_field(
        value_key, sized_field(tag_key, tag) + as_varint(scalar_key) + little_endian(bits, 4));
  }
  pending_ += record_of(step, sized_field(summary_key, summary));
}

// Only when a file is closed does NFS show it to other machines.
void EventWriter::flush() noexcept {
  if (!pending_.empty()) std::ofstream(file_, std::ios::binary | std::ios::app) << pending_;
  pending_.clear();
}

std::map<std::string, Series> read_events(const fs::path& folder) {
  constexpr std::size_t head = 12, tail = 4;
  std::map<std::string, Series> all;
  for (const fs::path& file : files_in(folder)) {
    const std::string bytes = read_bytes(file, largest_file);
    for (std::string_view rest = bytes; rest.size() >= head + tail;) {
      const std::uint64_t length = number_in(rest.substr(0, 8));
      if (length > rest.size() - head - tail) break;
      const std::string_view event = rest.substr(head, length);
      if (number_in(rest.substr(head + length, tail)) != checksum(event)) break;
      read_event(event, all);
      rest.remove_prefix(head + length + tail);
    }
  }
  std::erase_if(all, [](const auto& entry) { return entry.second.steps.empty(); });
  return all;
}

}  // namespace poynting::data
