#include "core/map/map_spec.h"

#include <algorithm>
#include <limits>

#include "core/base/text.h"
#include "core/map/hash.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

using EndKind = MapSpec::EndKind;

constexpr size_t kSightBytesPerTriangle = 256;  // For the ray caster's tree.
constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

// Negative zero would give one map two hashes.
double Canonical(double value) { return value == 0 ? 0 : value; }

std::string Describe(const EdgeEnd& end) {
  if (const auto* id = std::get_if<NodeId>(&end)) return std::to_string(*id);
  if (const auto* name = std::get_if<std::string>(&end)) return Quote(*name);
  return Quote(std::get<IdOrName>(end).text);
}

absl::Status CheckAndNormalize(NodeSpec& node) {
  if (!node.id && node.note.name.empty()) return Invalid("a node needs an id or a name");
  if (node.position) SP_RETURN_IF_ERROR(CheckPosition(*node.position));
  SP_RETURN_IF_ERROR(CheckMoveMod(node.move_mod));
  for (const std::string& alias : node.aliases) SP_RETURN_IF_ERROR(CheckWord("an alias", alias));
  return CheckAndNormalize(node.note);
}

absl::Status CheckAndNormalize(EdgeSpec& edge) {
  if (edge.cost) SP_RETURN_IF_ERROR(CheckCost("cost", *edge.cost));
  return CheckAndNormalize(edge.note);
}

// Returns the index of `note` in spec.notes.
uint32_t Intern(Note note, MapSpec& spec) {
  if (note.empty()) return 0;
  const auto index = static_cast<uint32_t>(spec.notes.size());
  if (note.name.empty()) {
    const auto [known, added] = spec.unnamed_notes.try_emplace({note.tags, note.width}, index);
    if (!added) return known->second;
  }
  spec.text_bytes += 3 * (sizeof(Note) + note.name.size()) + 64;
  for (const std::string& tag : note.tags)
    spec.text_bytes += 3 * (sizeof(std::string) + tag.size());
  spec.notes.push_back(std::move(note));
  return index;
}

// Returns `end` as MapSpec::Edge holds it.
std::pair<int64_t, EndKind> Intern(EdgeEnd end, MapSpec& spec) {
  if (const auto* id = std::get_if<NodeId>(&end)) return {*id, EndKind::kId};
  auto* loose = std::get_if<IdOrName>(&end);
  if (const std::optional<NodeId> id = loose != nullptr ? ParseId(loose->text) : std::nullopt)
    return {*id, EndKind::kIdOrName};
  std::string& name = loose != nullptr ? loose->text : std::get<std::string>(end);
  const auto [known, added] = spec.end_name_indexes.try_emplace(name, std::ssize(spec.end_names));
  if (added) {
    spec.text_bytes += 4 * (sizeof(std::string) + name.size());
    spec.end_names.push_back(std::move(name));
  }
  return {known->second, EndKind::kName};
}

}  // namespace

std::optional<NodeId> ParseId(std::string_view text) {
  const std::optional<int64_t> id = ParseInteger(text);
  return id && std::to_string(*id) == text ? id : std::nullopt;
}

size_t SurfaceSpec::bytes() const {
  size_t total = polygons.size() * (sizeof(SurfacePolygon) + 32);
  for (const SurfacePolygon& polygon : polygons)
    total += (polygon.points.size() + polygon.relief.size()) * sizeof(Position);
  return total;
}

size_t MapParts::bytes() const {
  const size_t shapes =
      floor_plan.shape_count() * sizeof(FloorPlan::Label) + (surface ? surface->bytes() : 0);
  if (!link_rule) return shapes;
  return shapes + sizeof(Position) * link_rule->mesh.vertices.size() +
         (kSightBytesPerTriangle + 12) * link_rule->mesh.triangles.size() +
         (link_rule->walls ? link_rule->walls->cells.size() : 0);
}

size_t MapParts::BytesToBuild() const {
  if (!link_rule) return 0;
  return 3 * sizeof(Position) * link_rule->mesh.vertices.size() +
         (link_rule->max_climb ? 2 : 1) * kSightBytesPerTriangle *
             link_rule->mesh.triangles.size() +
         (link_rule->walls ? 3 * link_rule->walls->cells.size() : 0);
}

absl::Status MapSpec::AddNode(NodeSpec node) {
  if (nodes.size() == kMaxNodes) return TooMany(kMaxNodes, "node");
  if (const absl::Status status = CheckAndNormalize(node); !status.ok()) {
    std::string place = Where("nodes", nodes.size(), node.line);
    if (node.id) place += fmt::format(" (id {})", *node.id);
    if (!node.note.name.empty()) place += fmt::format(" ({})", Quote(node.note.name));
    return At(place, status);
  }
  if (aliases.size() + node.aliases.size() > kMaxAliases) return TooMany(kMaxAliases, "alias name");
  for (std::string& alias : node.aliases) {
    text_bytes += 256 + 3 * alias.size();
    aliases.emplace_back(std::move(alias), nodes.size());
  }
  const Position position = node.position.value_or(Position{kAbsent, 0, 0});
  nodes.push_back({
      .id = node.id ? *node.id : IdFromName(node.note.name),
      .position = {Canonical(position.x), Canonical(position.y), Canonical(position.z)},
      .move_mod = Canonical(std::min(node.move_mod, 1.0)),
      .note = Intern(std::move(node.note), *this),
      .line = node.line,
      .ordinal = static_cast<uint32_t>(nodes.size()),
      .has_own_id = node.id.has_value(),
  });
  return absl::OkStatus();
}

absl::Status MapSpec::AddEdge(EdgeSpec edge) {
  if (edges.size() == kMaxEdges) return TooMany(kMaxEdges, "edge");
  if (const absl::Status status = CheckAndNormalize(edge); !status.ok()) {
    return At(fmt::format("{} ({} to {})", Where("edges", edges.size(), edge.line),
                          Describe(edge.source), Describe(edge.target)),
              status);
  }
  const auto [source, source_kind] = Intern(std::move(edge.source), *this);
  const auto [target, target_kind] = Intern(std::move(edge.target), *this);
  edges.push_back({source, target, Canonical(edge.cost.value_or(kAbsent)),
                   Intern(std::move(edge.note), *this), edge.line, source_kind, target_kind,
                   edge.one_way});
  return absl::OkStatus();
}

absl::Status MapSpec::AddProfile(Profile profile) {
  std::vector<Profile>& profiles = parts.profiles;
  if (profiles.size() == kMaxProfiles) return TooMany(kMaxProfiles, "profile");
  const std::string place = Where("profiles", profiles.size(), 0);
  SP_RETURN_IF_ERROR(At(place, CheckAndNormalize(profile)));
  if (std::ranges::count(profiles, profile.name, &Profile::name) > 0) {
    return Invalid("{}: there are two profiles named {}", place, Quote(profile.name));
  }
  profiles.push_back(std::move(profile));
  return absl::OkStatus();
}

absl::Status MapSpec::CheckParts() {
  for (Profile& profile : std::exchange(parts.profiles, {}))
    SP_RETURN_IF_ERROR(AddProfile(std::move(profile)));
  if (parts.link_rule) SP_RETURN_IF_ERROR(At("link", CheckLinkRule(*parts.link_rule)));
  if (parts.surface) SP_RETURN_IF_ERROR(CheckSurface(*parts.surface));
  SP_RETURN_IF_ERROR(At("floor_plan", CheckFloorPlan(parts.floor_plan)));
  return grid ? CheckGrid(*grid) : absl::OkStatus();
}

std::string MapSpec::Where(std::string_view list, size_t ordinal, uint32_t line) const {
  const std::string& file = list == "edges" ? edge_file : node_file;
  if (file.empty()) return fmt::format("{}[{}]", list, ordinal);
  if (line == 0) return fmt::format("{}: {}[{}]", file, list, ordinal);
  return fmt::format("{}:{}: {}[{}]", file, line, list, ordinal);
}

}  // namespace signpost
