#pragma once

#include <filesystem>
#include <string_view>

namespace unmix {

/// How every saved model begins.
inline constexpr std::string_view model_magic = "UNMIXMDL";

/// Throws `Error` if `path` is a file with anything but a model in it.
void check_replaces_only_a_model(const std::filesystem::path& path);

}  // namespace unmix
