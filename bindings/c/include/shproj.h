// shproj: HDR cubemaps and panoramas to spherical harmonics. docs/c.md is the manual.
// Generated from src/ by cbindgen: `cargo test -p shproj-c` writes it anew if it is out of date.

#ifndef SHPROJ_H
#define SHPROJ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. After a failure, `shproj_message` gives the cause and the remedy.
typedef enum {
  SHPROJ_STATUS_OK = 0,
  // A null pointer, a wrong size, an unknown name or a number out of range.
  SHPROJ_STATUS_ARGUMENT = 1,
  // A file or texels that cannot be read or used.
  SHPROJ_STATUS_IMAGE = 2,
  // There is no GPU, or it failed.
  SHPROJ_STATUS_GPU = 3,
  // The system refused memory or a thread, or shproj has a bug.
  SHPROJ_STATUS_INTERNAL = 4,
} ShprojStatus;

// Some files, in memory.
typedef struct ShprojFiles ShprojFiles;

// A cubemap, a panorama or a light probe. It copies no texels, and reads a file anew each time that it is used.
typedef struct ShprojImage ShprojImage;

// A backend and its threads. Keep it between calls. Threads may share it.
typedef struct ShprojProjector ShprojProjector;

// Coefficients, with their quantity, the kind of their image and any sun.
typedef struct ShprojSh ShprojSh;

typedef struct {
  // What follows the environment's name, such as "_specular.ktx2".
  const char *suffix;
  // A zero follows the last byte, so that text is a string.
  const char *data;
  size_t size;
} ShprojFile;

// Texels in memory, top row first.
typedef struct {
  const void *data;
  size_t size_in_bytes;
  // "f16", "f32" or "f64", which are linear, or "u8" or "u16", which are sRGB.
  const char *scalar;
  // 1 for one image, or 6 for +X -X +Y -Y +Z -Z.
  size_t faces;
  size_t width;
  size_t height;
  // 1 to 4: grey or RGB, each with an alpha that is ignored or with none.
  size_t channels;
  // In bytes. 0 means tightly packed.
  size_t row_stride;
  size_t face_stride;
} ShprojTexels;

// How to take an image, as the command's options say. Zeros, or null for all of it, are the defaults.
typedef struct {
  const char *layout;
  const char *non_finite;
  bool linear;
  // These three are for files only.
  const char *packing;
  bool srgb;
  bool keep_primaries;
} ShprojReading;

// What to bake, as the command's options say. Zeros, or null for all of it, are the defaults.
typedef struct {
  // "ktx2", "dds", "exr", "bevy", "three", "filament", "babylon", "gltf" or "panorama".
  const char *to;
  size_t size;
  size_t levels;
  size_t skybox;
  bool split_sun;
  const char *rotate;
  const char *axes;
} ShprojMaps;

// A directional light. It is all zeros where there is none.
typedef struct {
  // The unit vector towards it.
  float direction[3];
  // What falls on a surface facing it.
  float irradiance[3];
  // In radians.
  float angular_radius;
} ShprojSun;

// Steps that apply in this order, as the command's options say. Zeros leave a step out.
typedef struct {
  const char *rotate;
  const char *axes;
  const char *window;
  bool dering;
  const char *quantity;
} ShprojShaping;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The file with this number, from 0, or null past the last. It lasts as long as `files`.
const ShprojFile *shproj_files_get(const ShprojFiles *files, size_t number);

void shproj_files_free(ShprojFiles *files);

// Borrows the texels' data, which must outlive the image.
ShprojStatus shproj_image_from_memory(const ShprojTexels *texels, const ShprojReading *reading, ShprojImage **out);

// Opens an image file, or a folder that holds six faces. The path is UTF-8.
ShprojStatus shproj_image_open(const char *path, const ShprojReading *reading, ShprojImage **out);

// Borrows the bytes of an image file, which must outlive the image.
ShprojStatus shproj_image_from_bytes(const void *bytes, size_t size, const ShprojReading *reading, ShprojImage **out);

void shproj_image_free(ShprojImage *image);

// `backend` is "auto" or null, "cpu", "gpu" or "reference". It gets so many `threads` of its own. With 0, it uses the
// caller's and a pool for the whole process, with a thread for each core.
ShprojStatus shproj_projector_new(const char *backend, size_t threads, ShprojProjector **out);

void shproj_projector_free(ShprojProjector *projector);

// The image's radiance in bands 0 to `degree`, at most 128. `split_sun` takes out the dominant compact source.
ShprojStatus shproj_project(const ShprojProjector *projector,
                            const ShprojImage *image,
                            size_t degree,
                            bool split_sun,
                            ShprojSh **out);

// The files of `shproj bake`, in memory. The last, ".json", holds the coefficients and the sun.
ShprojStatus shproj_bake(const ShprojProjector *projector,
                         const ShprojImage *image,
                         const ShprojMaps *maps,
                         ShprojFiles **out);

// From 3 (degree+1)^2 numbers. `quantity` is "radiance" or null, "irradiance" or "diffuse". `source`, such as "cube" or
// "panorama", sets the axes of an engine's export. With null they are kept.
ShprojStatus shproj_sh_new(const float *numbers,
                           size_t length,
                           const char *quantity,
                           const char *source,
                           ShprojSh **out);

void shproj_sh_free(ShprojSh *sh);

// Writes the red, green and blue of (l, m) from `out[3 * (l * (l + 1) + m)]` on. `length` is 3 (degree+1)^2.
ShprojStatus shproj_sh_coefficients(const ShprojSh *sh, float *out, size_t length);

// The light that `split_sun` took out. It turns with the coefficients.
ShprojStatus shproj_sh_sun(const ShprojSh *sh, ShprojSun *out);

// The colour towards each x, y, z, without the sun. Both arrays hold `length` numbers, and may be the same. A direction
// may have any length, but zero gives NaN.
ShprojStatus shproj_sh_evaluate(const ShprojSh *sh, const float *directions, float *out, size_t length);

// Moves the light from each direction d to where the quaternion turns it.
ShprojStatus shproj_sh_rotate(ShprojSh *sh, float x, float y, float z, float w);

ShprojStatus shproj_sh_shape(ShprojSh *sh, const ShprojShaping *shaping);

// The file that the command's `--to` gives, such as "json", "unity" or "hlsl", and a second for a sun that the first has no room for.
ShprojStatus shproj_sh_export(const ShprojSh *sh,
                              const char *to,
                              ShprojFiles **out);

// Why this thread's last call with a status failed, or else its warnings, or "". It lasts until the next such call.
const char *shproj_message(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SHPROJ_H */
