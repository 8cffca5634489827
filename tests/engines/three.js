// Balls in three.js. The import map decides which renderer that is.
import * as THREE from "three";
import { HDRCubeTextureLoader } from "three/addons/loaders/HDRCubeTextureLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

const SIZE = 96;
const BALLS = {
  matte: { metalness: 0, roughness: 1 },
  rough: { metalness: 1, roughness: 0.45 },
  chrome: { metalness: 1, roughness: 0 },
  glass: { metalness: 0, roughness: 1, transmission: 0.01 },
};

export { THREE };
export const renderer = THREE.WebGPURenderer ? await new THREE.WebGPURenderer().init() : new THREE.WebGLRenderer();
if (THREE.WebGPURenderer && !renderer.backend.isWebGPUBackend) throw new Error("there is no WebGPU");
export const scene = new THREE.Scene();
export const material = new (THREE.MeshPhysicalNodeMaterial ?? THREE.MeshPhysicalMaterial)();

// The engine's own lighting, from a panorama or six faces.
export async function lightBy(images) {
  if (images.length === 1) {
    scene.environment = await new HDRLoader().loadAsync(images[0]);
    scene.environment.mapping = THREE.EquirectangularReflectionMapping;
  } else {
    scene.environment = await new HDRCubeTextureLoader().loadAsync(images);
  }
  scene.background = scene.environment;
}

// Linear RGBA for each name: one of the balls, or the sky.
export async function draw(names) {
  const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 96, 48), material);
  const target = new (THREE.WebGLRenderTarget ?? THREE.RenderTarget)(SIZE, SIZE, { type: THREE.FloatType });
  const pictures = {};
  scene.add(ball);
  for (const name of names) {
    const camera = new THREE.PerspectiveCamera(name === "sky" ? 120 : 12);
    camera.position.set(4, 3, 8.6);
    camera.lookAt(0, 0, 0);
    ball.visible = name !== "sky";
    material.setValues({ transmission: 0, needsUpdate: true, ...BALLS[name] });
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const buffer = THREE.WebGPURenderer ? 0 : new Float32Array(4 * SIZE * SIZE);
    pictures[name] = Array.from(await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE, buffer));
  }
  return pictures;
}
