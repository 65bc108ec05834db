#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <grothkit/io/io.hpp>
#include <thread>

#include "../../examples/apps/common/process.hpp"
#include "support/test.hpp"

using namespace grothkit;

namespace {

/// While these are set, this thread calls them before each rename and each fsync, which fails if they return false.
thread_local std::function<bool()> before_rename;
thread_local std::function<bool(int descriptor)> before_sync;

int fail_as_a_disk_would() {
  errno = EIO;
  return -1;
}

std::string multiplier_file(const std::string& name) {
  return test::read_file(test::own_data("bn254/multiplier/" + name));
}

void commit_text(const std::filesystem::path& path, const std::string& text, Replace replace = Replace::own_kind) {
  OutputFile file{path, replace};
  file.write(text);
  file.commit();
}

void commit_pair(const test::ScratchFolder& folder, const std::string& text) {
  OutputFile first{folder / "first"}, second{folder / "second"};
  first.write(text);
  second.write(text);
  OutputFile::commit_together({first, second});
}

std::string content_or_dash(const std::filesystem::path& path) { return exists(path) ? test::read_file(path) : "-"; }

std::string pair_in(const test::ScratchFolder& folder) {
  return content_or_dash(folder / "first") + ' ' + content_or_dash(folder / "second");
}

struct stat status_of(const std::filesystem::path& path) {
  struct stat status{};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  return status;
}

/// The signal that ended a child that does `work`, or 0 if that returned.
int signal_of_child(const std::function<void()>& work) {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    (void)std::signal(SIGTERM, SIG_DFL);  // Catch2 has a handler
    try {
      work();
    } catch (...) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  REQUIRE((WIFSIGNALED(status) || WEXITSTATUS(status) == 0));
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

}  // namespace

// These take the place of the C library's in the test program.
extern "C" int rename(const char* from, const char* to) noexcept {
  return before_rename && !before_rename() ? fail_as_a_disk_would() : ::renameat(AT_FDCWD, from, AT_FDCWD, to);
}

extern "C" int fsync(int descriptor) {
  if (before_sync && !before_sync(descriptor)) return fail_as_a_disk_would();
  return static_cast<int>(::syscall(SYS_fsync, descriptor));
}

TEST_CASE("an output file appears whole or not at all", "[io]") {
  const test::ScratchFolder folder;
  test::write_file(folder / "out", "earlier");
  {
    OutputFile abandoned{folder / "out"};
    abandoned.write("half");
    abandoned.flush();
  }
  CHECK(test::read_file(folder / "out") == "earlier");
  CHECK(folder.entries() == 1);

  std::filesystem::create_symlink(folder / "out", folder / "link");
  const std::string large(3_MiB, 'x');
  OutputFile file{folder / "link"};
  file.write("a");
  file.write(large);
  file.write("b");
  file.commit();
  CHECK((test::read_file(folder / "out") == "a" + large + "b"));
  CHECK(folder.entries() == 2);
  CHECK_ERROR(InputError, "No such file", OutputFile{folder / "missing/out"});
  CHECK_ERROR(InputError, "Is a directory", OutputFile{folder / "."});
}

TEST_CASE("a kill during a write leaves the earlier file", "[io]") {
  const test::ScratchFolder folder;
  test::write_file(folder / "out", "earlier");
  CHECK(signal_of_child([&] {
          OutputFile file{folder / "out"};
          file.write(std::string(3_MiB, 'x'));  // more than it buffers
          (void)std::raise(SIGKILL);
        }) == SIGKILL);
  CHECK(test::read_file(folder / "out") == "earlier");
}

TEST_CASE("an output replaces only its own kind, and no key, unless it is told to", "[io]") {
  const auto own = [](const char* name) { return test::read_file(test::own_data(name)); };
  const struct {
    std::string kind, content;
  } files[] = {{"proof", multiplier_file("proof.json")},
               {"proof", own("bls12-381/multiplier/proof.json") + std::string(9, '\0')},
               {"proof", own("bellman/multiplier.proof")},
               {"public", multiplier_file("public.json")},
               {"public", "[]"},
               {"public", "null"},
               {"key", multiplier_file("verification_key.json")},
               {"key", own("bn254/domain_edge/verification_key.json")},
               {"key", own("bellman/multiplier.vk")},
               {"key", multiplier_file("circuit.zkey")},
               {"key", own("bellman/multiplier.params")},
               {"key", std::string{"ptau\1\0\0\0", 8}},
               {"r1cs", multiplier_file("circuit.r1cs")},
               {"compiled", own("formats/compiled-circuit-1.gkcc")},
               {"witness", multiplier_file("witness.wtns")},
               {"trace", TraceSink{}.json()},
               {"other", multiplier_file("circuit.circom")},
               {"other", multiplier_file("input.json")},
               {"other", R"(["3", ["11"]])"},
               {"other", "{\"secret\": \"3\"," + multiplier_file("proof.json").substr(1)}};
  const test::ScratchFolder folder;
  for (const auto& earlier : files) {
    for (const auto& fresh : files) {
      if (&earlier == &fresh && fresh.kind == "key") continue;
      CAPTURE(&earlier - files, &fresh - files);
      test::write_file(folder / "out", earlier.content);
      const bool allowed = earlier.kind == fresh.kind && fresh.kind != "key";
      CHECK(test::error_of<ProtectedFileError>([&] { commit_text(folder / "out", fresh.content); }).empty() == allowed);
      CHECK((test::read_file(folder / "out") == (allowed ? fresh : earlier).content));
    }
    commit_text(folder / "out", "", Replace::anything);
    CHECK_NOTHROW(commit_text(folder / "out", earlier.content));  // an empty file holds nothing to lose
  }
  CHECK(folder.entries() == 1);
}

TEST_CASE("a protected file is refused before the work, and again if it appears meanwhile", "[io]") {
  const test::ScratchFolder folder;
  const auto key = open_zkey<Bn254>(test::own_data("bn254/multiplier/circuit.zkey"));
  OutputFile late{folder / "key"};
  write_zkey(late, key);
  test::write_file(folder / "key", multiplier_file("circuit.zkey"));
  CHECK_ERROR(ProtectedFileError, "key: it holds a proving key", late.commit());
  OutputFile early{folder / "key"};
  CHECK_ERROR(ProtectedFileError, "key: it holds a proving key", write_zkey(early, key));
  CHECK((test::read_file(folder / "key") == multiplier_file("circuit.zkey")));
}

TEST_CASE("a pair of files stays as it was if any step of its commit fails", "[io]") {
  for (const std::string& earlier : std::initializer_list<std::string>{"old old", "old -", "- old", "- -"}) {
    // Two renames move the earlier files aside, two put the new ones in place, and two syncs follow.
    for (int failing = 0; failing <= 6; ++failing) {
      CAPTURE(earlier, failing);
      const test::ScratchFolder folder;
      if (earlier.starts_with("old")) test::write_file(folder / "first", "old");
      if (earlier.ends_with("old")) test::write_file(folder / "second", "old");
      const std::size_t entries = folder.entries();
      int step = 0;
      before_rename = [&] { return step++ != failing; };
      before_sync = [&](int /*descriptor*/) {
        if (step == 0) return true;
        return step++ != failing;
      };
      const std::string error = test::error_of<ResourceError>([&] { commit_pair(folder, "new"); });
      before_rename = nullptr;
      before_sync = nullptr;
      CHECK(error.empty() == (failing == 6));
      CHECK(pair_in(folder) == (error.empty() ? "new new" : earlier));
      CHECK(folder.entries() == (error.empty() ? 2 : entries));
    }
  }
}

TEST_CASE("a signal amid a commit never leaves a new file beside an old one", "[io]") {
  for (const int signal : {SIGTERM, SIGINT, SIGKILL}) {
    for (int at = 0; at < 4; ++at) {
      CAPTURE(signal, at);
      const test::ScratchFolder folder;
      commit_pair(folder, "old");
      CHECK(signal_of_child([&] {
              (void)std::signal(SIGINT, SIG_DFL);
              int step = 0;
              before_rename = [&] { return step++ != at || std::raise(signal) == 0; };
              commit_pair(folder, "new");
            }) == signal);
      const char* const after_kill[] = {"old old", "- old", "- -", "new -"};
      CHECK(pair_in(folder) == (signal == SIGKILL ? after_kill[at] : "new new"));
      if (signal != SIGKILL) CHECK(folder.entries() == 2);
      commit_pair(folder, "next");  // a lock that was left behind holds nobody up
      CHECK(pair_in(folder) == "next next");
    }
  }
}

TEST_CASE("in the programs, a stop signal that reaches another thread waits for the commit too", "[io]") {
  const test::ScratchFolder folder;
  commit_pair(folder, "old");
  CHECK(signal_of_child([&] {
          apps::take_stop_signals_on_this_thread();
          before_rename = [] {
            const std::jthread other{[] {
              sigset_t none;
              sigemptyset(&none);
              ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
              (void)std::raise(SIGTERM);
            }};
            return true;
          };
          commit_pair(folder, "new");
        }) == SIGTERM);
  CHECK(pair_in(folder) == "new new");
}

TEST_CASE("a pair is locked against other writers from its first rename to its last", "[io]") {
  const test::ScratchFolder folder;
  int free_locks = 0, renames = 0;
  before_rename = [&] {
    for (const char* name : {".first.grothkit-lock", ".second.grothkit-lock"}) {
      const detail::Descriptor lock{::open((folder / name).c_str(), O_RDWR | O_CLOEXEC)};
      free_locks += !lock.is_open() || ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? 1 : 0;
    }
    return ++renames > 0;
  };
  commit_pair(folder, "new");
  before_rename = nullptr;
  CHECK((renames == 4 && free_locks == 0));

  const Workers workers{4};
  for (int round = 0; round < 50; ++round) {
    workers.for_each(4, [&](std::size_t writer) { commit_pair(folder, std::to_string(writer)); });
    REQUIRE(test::read_file(folder / "first") == test::read_file(folder / "second"));
  }
  CHECK(folder.entries() == 2);
  OutputFile one{folder / "first"}, same{folder / "./first"};
  CHECK_ERROR(InputError, "this one file", OutputFile::commit_together({one, same}));
}

TEST_CASE("a commit syncs the folder once the file is in it", "[io]") {
  const test::ScratchFolder folder;
  const ino_t inode = status_of(folder / ".").st_ino;
  bool synced = false;
  before_sync = [&](int descriptor) {
    struct stat status{};
    synced |= ::fstat(descriptor, &status) == 0 && status.st_ino == inode && exists(folder / "out");
    return true;
  };
  commit_text(folder / "out", "new");
  before_sync = nullptr;
  CHECK(synced);
}

TEST_CASE("a witness is private, and a replaced file keeps its owner and permissions", "[io]") {
  const test::ScratchFolder folder;
  const mode_t mask = ::umask(022);
  const auto witness_mode = [&] {
    OutputFile file{folder / "witness"};
    write_wtns(file, std::vector<Bn254::Fr>{1, 2});
    file.commit();
    return status_of(folder / "witness").st_mode & 0777;
  };
  CHECK(witness_mode() == 0600);
  REQUIRE(::chmod((folder / "witness").c_str(), 0644) == 0);
  CHECK(witness_mode() == 0600);
  REQUIRE(::chmod((folder / "witness").c_str(), 0640) == 0);
  CHECK(witness_mode() == 0640);
  commit_text(folder / "out", "first");
  CHECK((status_of(folder / "out").st_mode & 0777) == 0644);
  ::umask(mask);

  // Root can give the file to anyone, and others to any group of theirs.
  std::vector<gid_t> groups(static_cast<std::size_t>(::getgroups(0, nullptr)) + 1, ::getegid());
  REQUIRE(::getgroups(static_cast<int>(groups.size()), groups.data()) >= 0);
  if (::chown((folder / "out").c_str(), 1234, 4321) != 0)
    REQUIRE(::chown((folder / "out").c_str(), ::geteuid(), std::ranges::max(groups)) == 0);
  REQUIRE(::chmod((folder / "out").c_str(), 0660) == 0);
  const struct stat before = status_of(folder / "out");
  commit_text(folder / "out", "second");
  const struct stat after = status_of(folder / "out");
  CHECK((after.st_uid == before.st_uid && after.st_gid == before.st_gid && after.st_mode == before.st_mode));
}

TEST_CASE("an output never takes the place of a closed standard stream", "[io]") {
  const test::ScratchFolder folder;
  CHECK(signal_of_child([&] {
          for (const int stream : {0, 1, 2}) ::close(stream);
          OutputFile file{folder / "out"};
          for (const int stream : {0, 1, 2}) {
            if (::write(stream, "noise", 5) >= 0) throw Error("the stream is open");
          }
          file.write("clean");
          file.commit();
        }) == 0);
  CHECK(test::read_file(folder / "out") == "clean");
}
