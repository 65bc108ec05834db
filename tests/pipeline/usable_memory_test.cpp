#include <grothkit/pipeline/detail/usable_memory.hpp>

#include "support/test.hpp"

TEST_CASE("usable memory is the least limit of the control groups, of either version", "[pipeline]") {
  const test::ScratchFolder folder;
  const auto within = [&](const std::string& groups) {
    test::write_file(folder / "groups", groups);
    return grothkit::detail::usable_memory(folder / "groups", folder / "mount");
  };
  const auto limit = [&](const std::string& file, const std::string& text) {
    std::filesystem::create_directories((folder / "mount" / file).parent_path());
    test::write_file(folder / "mount" / file, text);
  };
  const std::size_t machine = within("");
  limit("a/b/memory.max", "max\n");
  limit("memory/memory.limit_in_bytes", "9223372036854771712\n");
  CHECK((machine > 5000 && within("4:memory:/\n0::/a/b\n") == machine));
  limit("a/memory.max", "5000\n");
  CHECK(within("0::/a/b\n") == 5000);
  limit("memory/memory.limit_in_bytes", "3000\n");
  CHECK(within("5:cpu:/a\n4:memory:/not/mounted\n0::/\n") == 3000);
}
