// Projects an image, turns its light, and prints what a white floor shows and a shader for it.
#include <stdio.h>

#include "shproj.h"

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: probe IMAGE\n", stderr);
    return 2;
  }
  ShprojProjector *projector = NULL;
  ShprojImage *image = NULL;
  ShprojSh *sh = NULL;
  ShprojFiles *shader = NULL;
  const ShprojShaping shaping = {.rotate = "y:90", .dering = true, .quantity = "diffuse"};
  const float up[3] = {0, 1, 0};
  float floor[3];

  const bool failed = shproj_projector_new("auto", 1, &projector) ||
                      shproj_image_open(argv[1], NULL, &image) ||
                      shproj_project(projector, image, 2, false, &sh) ||
                      shproj_sh_shape(sh, &shaping) ||
                      shproj_sh_evaluate(sh, up, floor, 3) ||
                      shproj_sh_export(sh, "glsl", &shader);
  if (failed) {
    fprintf(stderr, "error: %s\n", shproj_message());
  } else {
    printf("// A white floor shows %.3f %.3f %.3f.\n", floor[0], floor[1], floor[2]);
    fputs(shproj_files_get(shader, 0)->data, stdout);
  }

  shproj_files_free(shader);
  shproj_sh_free(sh);
  shproj_image_free(image);
  shproj_projector_free(projector);
  return failed;
}
