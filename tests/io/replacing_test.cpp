#include <doctest/doctest.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/results_folder.hpp"
#include "support/scratch.hpp"
#include "support/signals.hpp"
#include "unmix/error.hpp"
#include "unmix/io.hpp"

using namespace unmix;
namespace fs = std::filesystem;

namespace {

std::function<void(const fs::path&)> on_sync;

/// The names that are synced during `work` while `earlier` is still there to fall back on.
std::vector<fs::path> synced_before_losing(const fs::path& earlier, const std::function<void()>& work) {
  std::vector<fs::path> synced;
  on_sync = [&, bytes = test::bytes_of(earlier)](const fs::path& path) {
    if (test::bytes_of(earlier) == bytes) synced.push_back(path);
  };
  work();
  on_sync = {};
  return synced;
}

void write_result(
    const fs::path& path, const std::string& name, const std::function<void()>& meanwhile = [] {}) {
  io::ResultsFolder folder(path, true, {}, "");
  io::PendingFile file(folder.claim(name));
  file.finish(name);
  meanwhile();
  folder.add(path / name, file.hidden_path());
  folder.commit([&] { file.commit(); });
}

}  // namespace

// Takes the place of the C library's in this program.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) {
  if (on_sync) on_sync(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)));
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

TEST_CASE("a file is on the disk before it replaces another, and a new one does not wait") {
  const test::Scratch scratch;
  const fs::path path = scratch / "out";
  CHECK(synced_before_losing(path, [&] { write_file(path, "first"); }).empty());
  CHECK(synced_before_losing(path, [&] { write_file(path, "second"); }).size() == 1);
  CHECK(synced_before_losing(path, [&] { write_audio(path, test::noise(1, 100, 8000)); }).size() == 1);
}

TEST_CASE("a stale result goes only when its successor and the folder are on the disk") {
  const test::Scratch scratch;
  write_result(scratch / "out", "source_1.wav");
  const auto synced =
      synced_before_losing(scratch / "out/source_1.wav", [&] { write_result(scratch / "out", "source_1.flac"); });
  CHECK_FALSE(fs::exists(scratch / "out/source_1.wav"));
  REQUIRE(synced.size() == 3);  // With the list.
  CHECK(fs::equivalent(synced.back(), scratch / "out"));
}

TEST_CASE("a result that is edited during a run is not stale") {
  const test::Scratch scratch;
  write_result(scratch / "out", "source_1.wav");
  write_result(scratch / "out", "source_1.flac", [&] { write_file(scratch / "out/source_1.wav", "mine"); });
  CHECK(test::bytes_of(scratch / "out/source_1.wav") == "mine");
}

TEST_CASE("a file has the mode of the one that it replaces, from its first byte on") {
  const test::Scratch scratch;
  write_file(scratch / "out", "earlier");
  for (const auto mode : {fs::perms{0600}, fs::perms{0666}, fs::perms{0440}}) {
    fs::permissions(scratch / "out", mode);
    io::PendingFile file(scratch / "out");
    CHECK(fs::status(file.hidden_path()).permissions() == mode);
    file.finish("later");
    file.commit();
    CHECK(fs::status(scratch / "out").permissions() == mode);
  }
}

TEST_CASE("a name that cannot be written leaves no folders") {
  const test::Scratch scratch;
  for (const std::string& name :
       {std::string("a/b/"), "a/" + std::string(300, 'x'), "a/" + std::string(300, 'x') + "/b"}) {
    CHECK_THROWS_AS(write_file(scratch / name, "text"), Error);
    CHECK(scratch.is_empty());
  }
}

TEST_CASE("a forked child leaves its parent's unfinished files alone") {
  const test::Scratch scratch;
  const io::PendingFile file(scratch / "out");
  const pid_t child = fork();
  if (child == 0) {
    abandon_outputs();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  CHECK(fs::exists(file.hidden_path()));
}
