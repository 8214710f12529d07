#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace unmix::report {

using Json = nlohmann::ordered_json;

/// A file's name need not be UTF-8, but JSON must be.
inline std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace unmix::report
