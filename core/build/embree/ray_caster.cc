#include "core/build/embree/ray_caster.h"

#if SIGNPOST_EMBREE_VERSION == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <limits>
#include <memory>

#include "core/map/geometry.h"

namespace signpost {
namespace {

// The tolerance of a hit, as a share of a line's length or a triangle's size. It closes the seams
// between triangles.
constexpr double kGraze = 1e-6;
// The margin round each triangle's box, in a scene scaled to size 1. It is far more than floats
// round by.
constexpr double kBoxMargin = 1e-5;

// Möller and Trumbore's test.
bool Pierces(const Position& from, const Position& along, const Position& a, const Position& b,
             const Position& c) {
  const Position normal = Cross(b - a, c - a);
  const double facing = -Dot(along, normal);
  if (facing * facing <= kGraze * kGraze * Dot(along, along) * Dot(normal, normal)) return false;
  const Position twist = Cross(from - a, along);
  const double u = Dot(c - a, twist) / facing;
  const double v = -Dot(b - a, twist) / facing;
  const double t = Dot(from - a, normal) / facing;
  return u >= -kGraze && v >= -kGraze && u + v <= 1 + kGraze && t > kGraze && t < 1 - kGraze;
}

// CastRay() sets ray.tfar below 0 if the ray is blocked. Embree hands `context` to Scene::Test().
#if SIGNPOST_EMBREE_VERSION == 4
using EmbreeContext = RTCRayQueryContext;

void CastRay(RTCScene scene, EmbreeContext& context, RTCRay& ray) {
  rtcInitRayQueryContext(&context);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.context = &context;
  rtcOccluded1(scene, &ray, &arguments);
}
#else
using EmbreeContext = RTCIntersectContext;

void CastRay(RTCScene scene, EmbreeContext& context, RTCRay& ray) {
  rtcInitIntersectContext(&context);
  rtcOccluded1(scene, &context, &ray);
}
#endif

struct RayContext {
  EmbreeContext embree;  // First, so that Embree's pointer to it is one to this.
  Position from;
  Position along;
};

// One mesh in Embree, scaled to about size 1. Bound() and Test() are Embree's callbacks.
struct Scene {
  Position Scaled(const Position& position) const { return (position - middle) * scale; }

  static void Bound(const RTCBoundsFunctionArguments* arguments) {
    const Scene& self = *static_cast<const Scene*>(arguments->geometryUserPtr);
    const auto& corners = self.mesh->triangles[arguments->primID];
    const auto end = [&](size_t axis, double sign) {
      double most = -2;
      for (const uint32_t corner : corners)
        most = std::max(most, sign * Coordinate(self.Scaled(self.mesh->vertices[corner]), axis));
      return static_cast<float>(sign * (most + kBoxMargin));
    };
    *arguments->bounds_o = {end(0, -1), end(1, -1), end(2, -1), 0,
                            end(0, 1),  end(1, 1),  end(2, 1),  0};
  }

  static void Test(const RTCOccludedFunctionNArguments* arguments) {
    const Mesh& mesh = *static_cast<const Scene*>(arguments->geometryUserPtr)->mesh;
    const auto& ray = *reinterpret_cast<const RayContext*>(arguments->context);
    const auto [a, b, c] = mesh.triangles[arguments->primID];
    if (Pierces(ray.from, ray.along, mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]))
      RTCRayN_tfar(arguments->ray, 1, 0) = -std::numeric_limits<float>::infinity();
  }

  const Mesh* mesh = nullptr;
  Position middle;
  double scale = 1;
  std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device{rtcNewDevice("threads=1"),
                                                                   rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> scene{nullptr, rtcReleaseScene};
};

bool Sees(const Scene& scene, const Position& from, const Position& to) {
  // Only the part near the mesh goes to Embree, since floats would blur a ray from far away.
  const Position start = scene.Scaled(from);
  const Position step = scene.Scaled(to) - start;
  const double length = std::sqrt(Dot(step, step));
  if (length == 0) return true;
  const double nearest = ClosestFraction(start, start + step, {});
  const double first = std::max(nearest - 2 / length, 0.0);
  const Position origin = start + step * first;
  if (Distance(origin, {}) > 4) return true;

  RayContext context{{}, from, to - from};
  const auto single = [](double value) { return static_cast<float>(value); };
  RTCRay ray{single(origin.x),
             single(origin.y),
             single(origin.z),
             0,
             single(step.x / length),
             single(step.y / length),
             single(step.z / length),
             0,
             single(std::min((1 - first) * length, 8.0) + kBoxMargin),
             UINT32_MAX,
             0,
             0};
  CastRay(scene.scene.get(), context.embree, ray);
  return ray.tfar >= 0;
}

}  // namespace

absl::StatusOr<MeshSight> CastRaysWithEmbree(const Mesh& mesh) {
  const auto scene = std::make_shared<Scene>();
  Scene& self = *scene;
  if (!self.device) return absl::InternalError("Embree could not start");
  self.mesh = &mesh;
  self.middle = mesh.vertices.front();
  for (const Position& vertex : mesh.vertices)
    self.scale = std::min(self.scale, 1 / std::max(Distance(vertex, self.middle), 1.0));
  self.scene.reset(rtcNewScene(self.device.get()));
  rtcSetSceneFlags(self.scene.get(), RTC_SCENE_FLAG_ROBUST);
  RTCGeometry triangles = rtcNewGeometry(self.device.get(), RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(triangles, mesh.triangles.size());
  rtcSetGeometryUserData(triangles, &self);
  rtcSetGeometryBoundsFunction(triangles, Scene::Bound, nullptr);
  rtcSetGeometryOccludedFunction(triangles, Scene::Test);
  rtcCommitGeometry(triangles);
  rtcAttachGeometry(self.scene.get(), triangles);
  rtcReleaseGeometry(triangles);
  rtcCommitScene(self.scene.get());
  if (const RTCError error = rtcGetDeviceError(self.device.get()); error != RTC_ERROR_NONE)
    return Error(absl::StatusCode::kInternal, "Embree failed with code {}",
                 static_cast<int>(error));
  return [scene](const Position& from, const Position& to) { return Sees(*scene, from, to); };
}

}  // namespace signpost
