#include "io/results_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "unmix/error.hpp"

namespace unmix::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = ".unmix-results";

struct Listing {
  std::string origin;
  std::vector<std::string> unchanged;
  bool whole = false;
};

/// A file that is newer than the list, or of another size, has been edited since, and is its editor's.
Listing read_list(const fs::path& folder) {
  Listing listing;
  std::error_code missing;
  const auto listed_at = fs::last_write_time(folder / list_name, missing);
  if (missing) return listing;
  std::ifstream list(folder / list_name);
  listing.whole = static_cast<bool>(list >> std::quoted(listing.origin));
  std::uintmax_t size = 0;
  for (std::string name; list >> size >> std::quoted(name);) {
    const fs::path file = folder / name;
    if (file.filename() == name && fs::is_regular_file(fs::symlink_status(file, missing)) &&
        fs::file_size(file, missing) == size && fs::last_write_time(file, missing) <= listed_at) {
      listing.unchanged.push_back(name);
    } else {
      listing.whole = false;
    }
  }
  return listing;
}

bool is_there(const fs::path& file) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(file, missing));
}

[[noreturn]] void refuse_earlier(const fs::path& file) {
  throw Error(fmt::format("{} is already there. Add --force to replace it, or choose another place", file.string()));
}

fs::path list_in(const fs::path& folder) {
  std::error_code missing;
  if (fs::is_regular_file(folder, missing)) {
    throw Error(fmt::format("{} is a file, but the results are several and need a folder", folder.string()));
  }
  return folder / list_name;
}

/// The names that unmix makes up. Any other name was taken from an input, and may well be somebody's recording.
bool is_result_name(const fs::path& name) {
  const bool audio = name.extension() == ".wav" || name.extension() == ".WAV" || name.extension() == ".flac";
  return !audio || name.string().starts_with("source_") || name.stem() == "residual";
}

}  // namespace

ResultsFolder::ResultsFolder(fs::path path, bool force, std::vector<fs::path> inputs, const std::string& origin)
    : path_(std::move(path)), force_(force), inputs_(std::move(inputs)), list_(list_in(path_)) {
  entries_ << std::quoted(origin) << '\n';
  Listing listing = read_list(path_);
  earlier_ = std::move(listing.unchanged);
  resumes_ = !origin.empty() && listing.origin == origin;
  if (force || resumes_) return;
  if (!earlier_.empty()) refuse_earlier(path_ / earlier_.front());
  for (const char* name : {"source_1.wav", "source_1.flac"}) {
    if (is_there(path_ / name) && !is_input(path_ / name)) refuse_earlier(path_ / name);
  }
}

bool ResultsFolder::is_input(const fs::path& file) const {
  std::error_code missing;
  return std::ranges::any_of(inputs_, [&](const fs::path& input) {
    return fs::equivalent(input == "-" ? "/dev/stdin" : input, file, missing);
  });
}

void ResultsFolder::claim_named(const fs::path& file) const {
  if (!is_there(file)) return;
  if (is_input(file)) {
    throw Error(fmt::format("{} is an input, and is never overwritten. Choose another place", file.string()));
  }
  if (!force_ && !(resumes_ && std::ranges::count(earlier_, file.filename().string()) != 0)) refuse_earlier(file);
}

fs::path ResultsFolder::claim(const std::string& name) {
  fs::path file = path_ / name;
  if (is_there(file) && !is_input(file) && !is_result_name(name) && std::ranges::count(earlier_, name) == 0) {
    throw Error(fmt::format("{} is not as unmix wrote it, so even --force leaves it. Move it, or choose another folder",
                            file.string()));
  }
  if (std::ranges::count(claimed_, name) != 0) {
    throw Error(fmt::format("two results would both be {}. Rename the input of that name", file.string()));
  }
  claim_named(file);
  claimed_.push_back(name);
  return file;
}

void ResultsFolder::add(const fs::path& file, const fs::path& hidden) {
  entries_ << fs::file_size(hidden) << ' ' << std::quoted(file.filename().string()) << '\n';
}

void ResultsFolder::commit(const std::function<void()>& commits) {
  list_.finish(entries_.view());
  commit_together([&] {
    for (const std::string& name : claimed_) claim_named(path_ / name);  // Another run may have finished meanwhile.
    commits();
    for (const std::string& name : earlier_) {
      if (std::ranges::count(claimed_, name) == 0 && !is_input(path_ / name)) fs::remove(path_ / name);
    }
    list_.commit();
  });
}

bool ResultsFolder::is_complete(const fs::path& path, const std::string& origin) {
  const Listing listing = read_list(path);
  return listing.whole && listing.origin == origin && !listing.unchanged.empty();
}

}  // namespace unmix::io
