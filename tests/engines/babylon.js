// Balls in Babylon.js, as in three.js.
const SIZE = 96;
const BALLS = {
  matte: { metallic: 0, roughness: 1 },
  rough: { metallic: 1, roughness: 0.45 },
  chrome: { metallic: 1, roughness: 0 },
};

export const BABYLON = window.BABYLON;
export const scene = new BABYLON.Scene(new BABYLON.Engine(document.createElement("canvas")));
// That leaves the colours linear.
scene.imageProcessingConfiguration.applyByPostProcess = true;
const camera = new BABYLON.TargetCamera("camera", new BABYLON.Vector3(4, 3, 8.6), scene);
camera.setTarget(BABYLON.Vector3.Zero());

export async function lightBy([image]) {
  const load = (blurred) => new Promise((done) => {
    const texture = new BABYLON.HDRCubeTexture(image, scene, 128, false, true, false, blurred, () => done(texture));
  });
  scene.environmentTexture = await load(true);
  scene.createDefaultSkybox(scene.environmentTexture, true, 100, 0, false);
}

export async function draw(names) {
  const sky = scene.meshes.filter((mesh) => mesh.name === "hdrSkyBox");
  const ball = BABYLON.MeshBuilder.CreateSphere("ball", { diameter: 2, segments: 48 }, scene);
  const target = new BABYLON.RenderTargetTexture("balls", SIZE, scene, false, false, BABYLON.Constants.TEXTURETYPE_FLOAT);
  const pictures = {};
  for (const name of names) {
    camera.fov = (name === "sky" ? 120 : 12) * Math.PI / 180;
    ball.material = Object.assign(new BABYLON.PBRMaterial(name, scene), BALLS[name]);
    target.renderList = name === "sky" ? sky : [ball];
    scene.customRenderTargets = [target];
    await scene.whenReadyAsync(true);
    scene.render();
    pictures[name] = Array.from(await target.readPixels());
  }
  return pictures;
}
