#include "model/parts.hpp"

#include <algorithm>

namespace unmix {

bool Model::Parts::listens_to(int channel) const {
  for (int output = 0; output < filters.outputs; ++output) {
    if (std::ranges::any_of(filters.filter(output, channel), [](float tap) { return tap != 0; })) return true;
  }
  return false;
}

Model::Model(Parts parts) : parts_(std::make_shared<const Parts>(std::move(parts))) {}

int Model::rate() const { return parts_->rate; }
int Model::channels() const { return static_cast<int>(parts_->offsets.size()); }
int Model::sources() const { return parts_->sources; }
int Model::channels_per_source() const { return parts_->channels_per_source; }
bool Model::has_residual() const { return parts_->residual; }

}  // namespace unmix
