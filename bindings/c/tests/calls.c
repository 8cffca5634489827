// Each call against a closed form, and with the mistakes that it must refuse.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shproj.h"

#define SIZE 8
#define PI 3.14159265f

static void ok(ShprojStatus status) {
  if (status) fprintf(stderr, "%s\n", shproj_message());
  assert(status == SHPROJ_STATUS_OK);
}

static void refused(ShprojStatus status, ShprojStatus expected, const char *words) {
  if (status != expected || !strstr(shproj_message(), words)) fprintf(stderr, "%d: %s\n", status, shproj_message());
  assert(status == expected && strstr(shproj_message(), words));
}

static void misused(ShprojStatus status, const char *words) { refused(status, SHPROJ_STATUS_ARGUMENT, words); }

static bool near(float a, float b, float tolerance) { return fabsf(a - b) <= tolerance; }

// Only +X is lit, with a red of 6. Each row has a texel of padding, which is NaN.
static float faces[6][SIZE][SIZE + 1][3];
static const ShprojTexels CUBE = {faces, sizeof faces, "f32", 6, SIZE, SIZE, 3, sizeof faces[0][0], 0};

static void projects_turns_and_shapes(const ShprojProjector *projector, const ShprojImage *cube) {
  ShprojSh *sh;
  float numbers[12], values[6] = {1, 0, 0, 0, 0, -1};
  ok(shproj_project(projector, cube, 1, false, &sh));
  ok(shproj_sh_coefficients(sh, numbers, 12));
  assert(near(numbers[0], sqrtf(4 * PI), 1e-5f) && numbers[1] == 0 && numbers[9] < 0);

  // A quarter turn about +Y takes +X to -Z. The face's form factor is 0.5541.
  const ShprojShaping diffuse = {.quantity = "diffuse"}, unknown = {.rotate = "y:90", .window = "box:3"};
  ok(shproj_sh_rotate(sh, 0, 1, 0, 1));
  ok(shproj_sh_shape(sh, &diffuse));
  misused(shproj_sh_shape(sh, &unknown), "box");
  misused(shproj_sh_rotate(sh, 0, 0, 0, 0), "rotation");
  ok(shproj_sh_evaluate(sh, values, values, 6));
  assert(near(values[0], 1, 1e-5f) && near(values[3], 1 + 3 * 0.5541f, 0.01f) && !*shproj_message());

  misused(shproj_sh_coefficients(sh, numbers, 9), "12 numbers");
  misused(shproj_sh_coefficients(sh, NULL, 12), "`out` is null");
  misused(shproj_sh_evaluate(sh, values, values, 4), "threes");
  misused(shproj_sh_evaluate(sh, values, values, SIZE_MAX), "impossible");
  misused(shproj_sh_shape(sh, NULL), "`shaping` is null");
  shproj_sh_free(sh);
  misused(shproj_project(projector, cube, 129, false, &sh), "128");
  assert(sh == NULL);
  misused(shproj_project(NULL, cube, 2, false, &sh), "`projector` is null");
  misused(shproj_project(projector, NULL, 2, false, &sh), "`image` is null");
  misused(shproj_project(projector, cube, 2, false, NULL), "`out` is null");
}

static void exports_its_own_numbers(void) {
  const float white[3] = {2, 2, 2}, bad[6] = {NAN};
  ShprojSh *sh;
  ShprojFiles *files;
  misused(shproj_sh_new(bad, 3, NULL, NULL, &sh), "NaN");
  misused(shproj_sh_new(bad, 6, NULL, NULL, &sh), "whole degree");
  ok(shproj_sh_new(white, 3, "irradiance", "cube", &sh));
  misused(shproj_sh_export(sh, "godot", &files), "unity");
  ok(shproj_sh_export(sh, "json", &files));
  const ShprojFile *json = shproj_files_get(files, 0);
  assert(strlen(json->data) == json->size && strstr(json->data, "irradiance") && strstr(json->data, "[2.0, 2.0, 2.0]"));
  assert(!shproj_files_get(files, 1) && !shproj_files_get(NULL, 0));
  shproj_files_free(files);
  shproj_sh_free(sh);
}

static void splits_the_sun_of_a_file_in_memory(const ShprojProjector *projector) {
  static char bytes[1 << 21];
  FILE *file = fopen("assets/sunrise.hdr", "rb");
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  ShprojImage *image;
  ShprojSh *sh;
  ShprojSun sun;
  ShprojFiles *files;
  ok(shproj_image_from_bytes(bytes, size, NULL, &image));
  ok(shproj_project(projector, image, 2, true, &sh));
  ok(shproj_sh_sun(sh, &sun));
  assert(near(sun.direction[0], 0.580f, 0.002f) && near(sun.irradiance[0], 5.6f, 0.1f));
  ok(shproj_sh_export(sh, "npy", &files));
  assert(!strcmp(shproj_files_get(files, 1)->suffix, ".npy.sun.json"));
  shproj_files_free(files);
  shproj_sh_free(sh);
  shproj_image_free(image);

  ok(shproj_image_from_bytes(bytes, size / 2, NULL, &image));
  refused(shproj_project(projector, image, 2, false, &sh), SHPROJ_STATUS_IMAGE, "truncated");
  shproj_image_free(image);
}

static void bakes(const ShprojProjector *projector, const ShprojImage *cube) {
  ShprojMaps maps = {.to = "dds", .size = 4, .levels = 1};
  ShprojFiles *files;
  ok(shproj_bake(projector, cube, &maps, &files));
  const ShprojFile *specular = shproj_files_get(files, 0);
  ShprojImage *image;
  ShprojSh *sh;
  float mean[3];
  ok(shproj_image_from_bytes(specular->data, specular->size, NULL, &image));
  ok(shproj_project(projector, image, 0, false, &sh));
  ok(shproj_sh_coefficients(sh, mean, 3));
  assert(near(mean[0], sqrtf(4 * PI), 0.01f) && !strcmp(shproj_files_get(files, 2)->suffix, ".json"));
  shproj_sh_free(sh);
  shproj_image_free(image);
  shproj_files_free(files);
  maps.size = 5000;
  misused(shproj_bake(projector, cube, &maps, &files), "4096");
}

static void refuses_bad_images(void) {
  ShprojImage *image;
  ShprojTexels wrong[6] = {CUBE, CUBE, CUBE, CUBE, CUBE, CUBE};
  const char *words[6] = {"`data` is null", "size_in_bytes", "row_stride", "six squares", "f16", "stride"};
  wrong[0].data = NULL;
  wrong[1].size_in_bytes -= 13;
  wrong[2].row_stride = 3 * SIZE;
  wrong[3].channels = SIZE_MAX;
  wrong[4].scalar = "int";
  wrong[5].face_stride = SIZE_MAX;
  for (int i = 0; i < 6; i++) misused(shproj_image_from_memory(&wrong[i], NULL, &image), words[i]);
  misused(shproj_image_from_memory(NULL, NULL, &image), "`texels` is null");
  misused(shproj_image_open(NULL, NULL, &image), "`path` is null");
  misused(shproj_image_open("\xff", NULL, &image), "UTF-8");
  refused(shproj_image_open("missing.hdr", NULL, &image), SHPROJ_STATUS_IMAGE, "missing.hdr");

  const ShprojReading octahedral = {.layout = "octahedral"};
  ShprojTexels square = CUBE;
  square.faces = 1;
  refused(shproj_image_from_memory(&square, NULL, &image), SHPROJ_STATUS_IMAGE, "octahedral");
  misused(shproj_image_from_memory(&CUBE, &octahedral, &image), "layout");
  ok(shproj_image_from_memory(&square, &octahedral, &image));
  shproj_image_free(image);
}

int main(void) {
  for (int y = 0; y < SIZE; y++) {
    for (int x = 0; x < SIZE; x++) faces[0][y][x][0] = 6;
    for (int face = 0; face < 6; face++) faces[face][y][SIZE][0] = NAN;
  }
  ShprojProjector *projector;
  ShprojImage *cube;
  misused(shproj_projector_new("cuda", 0, &projector), "reference");
  misused(shproj_projector_new(NULL, SIZE_MAX, &projector), "threads");
  ok(shproj_projector_new("cpu", 2, &projector));
  ok(shproj_image_from_memory(&CUBE, NULL, &cube));

  projects_turns_and_shapes(projector, cube);
  exports_its_own_numbers();
  splits_the_sun_of_a_file_in_memory(projector);
  bakes(projector, cube);
  refuses_bad_images();

  shproj_image_free(cube);
  shproj_projector_free(projector);
  shproj_projector_free(NULL);
}
