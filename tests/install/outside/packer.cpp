#include <aggsim/library.hpp>
#include <aggsim/sdk.hpp>

#include "messages/parcel.pb.h"

using namespace aggsim;

class Packer : public Aggregate {
  Input<Entity> in{this, "in", &Packer::pack};
  Output<post::Parcel> out{this, "out"};

  void pack(const Entity& /*order*/) {
    post::Parcel parcel;
    parcel.mutable_label()->set_town("Leeds");
    parcel.mutable_packed()->set_seconds(static_cast<std::uint64_t>(now().seconds()));
    out.send(std::move(parcel));
  }
};

class Van : public Aggregate {
  Input<post::Parcel> in{this, "in", &Van::load};
  Tally packed{this, "packed"};

  void load(const post::Parcel& parcel) { packed.add(static_cast<double>(parcel.packed().seconds())); }
};

int main(int argc, char** argv) { return serve_with_standard_types<Packer, Van>(argc, argv); }
