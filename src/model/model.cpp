#include "model/parts.hpp"

namespace unmix {

Model::Model(Parts parts) : parts_(std::make_shared<const Parts>(std::move(parts))) {}

int Model::rate() const { return parts_->rate; }
int Model::channels() const { return static_cast<int>(parts_->offsets.size()); }
int Model::sources() const { return parts_->sources; }
int Model::channels_per_source() const { return parts_->channels_per_source; }
bool Model::has_residual() const { return parts_->residual; }

}  // namespace unmix
