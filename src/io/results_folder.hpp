#pragma once

#include <filesystem>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "io/pending_file.hpp"

namespace unmix::io {

/// The folder that a job's results go to. A hidden list in it tells which files are unmix's own, so that a forced
/// run can remove what is stale and nothing else.
class ResultsFolder {
 public:
  /// Refuses at once a folder that holds earlier results, unless forced, or that cannot be written to.
  /// `origin` is any text that tells this job from others.
  ResultsFolder(std::filesystem::path path, bool force, std::vector<std::filesystem::path> inputs,
                const std::string& origin);

  /// The path for a result of this name. Throws `Error` if writing it would destroy something.
  std::filesystem::path claim(const std::string& name);
  /// The same check, without the claim.
  void check(const std::string& name) const;
  /// The same for a file that the user named, which may be anywhere.
  void check_named(const std::filesystem::path& file) const;
  void refuse_if_input(const std::filesystem::path& file) const;
  /// The name in this folder that is `file` or leads to it, if any.
  std::string entry_for(const std::filesystem::path& file) const;
  /// Whether any job may need this name. Audio can be named after an input.
  static bool is_reserved(const std::string& name);

  /// Takes note of a claimed file that is finished, at `finished`: under a hidden name, or in its place already.
  void add(const std::filesystem::path& file, const std::filesystem::path& finished);
  /// Runs `commits`, which moves the finished files into place, removes stale results, and lists the new ones.
  void commit(const std::function<void()>& commits);

  /// Whether the folder holds all the results of such a job, unchanged.
  static bool is_complete(const std::filesystem::path& path, const std::string& origin);

 private:
  bool is_input(const std::filesystem::path& file) const;
  /// The earlier results that are still unchanged, and that no new one replaces.
  std::vector<std::string> stale() const;

  std::filesystem::path path_;
  bool force_;
  bool resumes_ = false;  ///< Whether the earlier results are what is left of this very job.
  std::vector<std::filesystem::path> inputs_;
  std::vector<std::string> earlier_;  ///< Results that are still as unmix wrote them.
  std::vector<std::string> claimed_;
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves_;  ///< From where, and to where.
  std::ostringstream entries_;
  PendingFile list_;
};

}  // namespace unmix::io
