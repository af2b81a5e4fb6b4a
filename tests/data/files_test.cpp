#include <poynting/data/internal/files.h>

#include "support/scratch.h"

namespace poynting::data {
namespace {

using testing::bytes_of;
using testing::complaint_of;
using ::testing::HasSubstr;
using testing::ScratchFolder;
using ::testing::ThrowsMessage;

TEST(Files, ReadsEveryByteUpToTheLimit) {
  const ScratchFolder folder;
  const std::string bytes = std::string(100'000, '\0') + "\r\n\xFF";
  const auto file = folder.write("a", bytes);
  EXPECT_EQ(read_bytes(file, 100'003), bytes);
  EXPECT_THAT(complaint_of([&] { read_bytes(file, 100'002); }), HasSubstr("limit of 100002 bytes"));
}

TEST(Files, StopsReadingAnEndlessFileAtTheLimit) {
  EXPECT_THAT(complaint_of([] { read_bytes("/dev/zero", 1000); }), HasSubstr("limit of 1000"));
}

TEST(Files, SaysWhyAFileCannotBeRead) {
  const ScratchFolder folder;
  EXPECT_THAT(complaint_of([&] { read_bytes(folder / "a", 9); }),
              HasSubstr("/a: cannot be read: No such file"));
  EXPECT_THAT(complaint_of([&] { read_bytes(folder.path(), 9); }), HasSubstr("Is a directory"));
}

TEST(Files, WritingReplacesTheFileAndWhatAKilledWriteLeft) {
  const ScratchFolder folder;
  const auto file = folder.write("a", "old and long");
  folder.write("a.partial", "half of a write");
  write_atomically(file, "new");
  EXPECT_EQ(bytes_of(file), "new");
  EXPECT_FALSE(exists(folder / "a.partial"));
}

TEST(Files, AFailedWriteKeepsTheOldFile) {
  const ScratchFolder folder;
  const auto file = folder.write("a", "old");
  create_directory(folder / "a.partial");
  EXPECT_THAT([&] { write_atomically(file, "new"); },
              ThrowsMessage<RunError>(HasSubstr("/a: cannot be written: Is a directory")));
  EXPECT_EQ(bytes_of(file), "old");
}

}  // namespace
}  // namespace poynting::data
