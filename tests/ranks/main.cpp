#include <gtest/gtest.h>
#include <poynting/autodiff/internal/ranks.h>

int main(int argc, char** argv) {
  using poynting::autodiff::Ranks;
  if (Ranks::world().is_alone()) {
    std::fputs("These tests need several ranks; start them with mpirun\n", stderr);
    return 1;
  }
  GTEST_FLAG_SET(brief, !Ranks::world().is_first());
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  return Ranks::leave(status, false).value_or(1);
}
