#include "core/graph/edits.h"
#include "core/map/bytes.h"

namespace signpost {
namespace {

enum EditFlag : uint8_t {
  kSetsClosed = 1,
  kIsClosed = 2,
  kSetsFactor = 4,
  kHasSaid = 8,
  kIsTimed = 16
};

void WriteShape(const AreaShape& shape, ByteWriter& out) {
  out.Number(Raw(shape.kind));
  out.Number(shape.points.size());
  for (const Position& point : shape.points) out.Reals({point.x, point.y, point.z});
  out.Reals({shape.radius, shape.max_vertical_distance.value_or(-1)});
}

AreaShape ReadShape(ByteReader& in) {
  AreaShape shape{static_cast<AreaShape::Kind>(in.UpTo(Raw(AreaShape::Kind::kPolygon))),
                  std::vector<Position>(in.UpTo(kMaxAreaPoints))};
  for (Position& point : shape.points) point = {in.Real(), in.Real(), in.Real()};
  shape.radius = in.Real();
  if (const double distance = in.Real(); distance >= 0) shape.max_vertical_distance = distance;
  return shape;
}

}  // namespace

std::string EncodeEdits(std::span<const Edit> edits) {
  ByteWriter out("");
  for (const Edit& edit : edits) {
    const bool has_said = edit.target.said != decltype(edit.target.said)();
    out.Number(Raw(edit.target.kind));
    out.Number((edit.closed ? kSetsClosed : 0) | (edit.closed == true ? kIsClosed : 0) |
               (edit.cost_factor ? kSetsFactor : 0) | (has_said ? kHasSaid : 0) |
               (edit.is_timed() ? kIsTimed : 0));
    out.Number(edit.target.source);
    out.Number(edit.target.target);
    out.Text(edit.target.text);
    if (edit.cost_factor) out.Real(*edit.cost_factor);
    if (edit.is_timed()) out.Number(edit.expires_at_ms);
    if (!has_said) continue;
    for (const EditTarget::Said& said : edit.target.said) {
      out.Number(said.index());
      if (const auto* name = std::get_if<std::string>(&said)) out.Text(*name);
      if (const auto* cell = std::get_if<Position>(&said)) {
        out.Real(cell->x);
        out.Real(cell->y);
      }
      if (const auto* crossing = std::get_if<Crossing>(&said)) {
        out.Text(crossing->stem);
        out.Text(crossing->next_bay);
      }
      if (const auto* shape = std::get_if<AreaShape>(&said)) WriteShape(*shape, out);
    }
  }
  return std::move(out).Take();
}

absl::StatusOr<std::vector<Edit>> DecodeEdits(std::string_view bytes) {
  std::vector<Edit> edits;
  ByteReader in(bytes);
  while (!in.done()) {
    const auto kind = static_cast<EditTarget::Kind>(in.UpTo(EditTarget::kKindCount - 1));
    const uint64_t flags = in.Flags(kSetsClosed | kIsClosed | kSetsFactor | kHasSaid | kIsTimed);
    Edit& edit = edits.emplace_back(Edit{
        {kind, static_cast<NodeId>(in.Number()), static_cast<NodeId>(in.Number()), in.Text()}});
    if ((flags & kSetsClosed) != 0) edit.closed = (flags & kIsClosed) != 0;
    if ((flags & kSetsFactor) != 0) edit.cost_factor = in.Real();
    if ((flags & kIsTimed) != 0) edit.expires_at_ms = static_cast<int64_t>(in.Number());
    if ((flags & kHasSaid) == 0) continue;
    for (EditTarget::Said& said : edit.target.said) {
      const uint64_t form = in.UpTo(4);
      if (form == 1) said = in.Text();
      if (form == 2) said = Position{in.Real(), in.Real()};
      if (form == 3) said = Crossing{in.Text(), in.Text()};
      if (form == 4) said = ReadShape(in);
    }
  }
  if (in.failed())
    return absl::DataLossError("the stored edits are damaged; delete the map and upload it again");
  return edits;
}

}  // namespace signpost
