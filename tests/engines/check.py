"""Runs the manual's JavaScript in Chromium, beside each engine's own lighting. `.ci/engines` starts it."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from OpenImageIO import ImageBuf, ImageBufAlgo
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SHPROJ, MODULES = (Path(argument).resolve() for argument in sys.argv[1:3])
ARGUMENTS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-unsafe-swiftshader"]
ARGUMENTS += ["--use-angle=swiftshader", "--disable-background-networking"]
FACES = [f"cube/{face}.hdr" for face in ("px", "nx", "py", "ny", "pz", "nz")]
BALLS = ["matte", "rough", "chrome"]
SIZE = 96
RGBD_BRIGHTEST = 255


def snippets(page, heading):
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```js\n(.*?)```", section, re.DOTALL)


def page_for(engine):
    if engine == "babylon":
        files = ["babylonjs/babylon.js", "babylonjs-loaders/babylonjs.loaders.min.js"]
        return "".join(f'<script src="/modules/{file}"></script>' for file in files)
    build = "/modules/three/build/three."
    imports = {"three": f"{build}{engine}.js", "three/webgpu": f"{build}webgpu.js", "three/tsl": f"{build}tsl.js"}
    imports["three/addons/"] = "/modules/three/examples/jsm/"
    return f'<script type="importmap">{json.dumps({"imports": imports})}</script>'


class Studio:
    """A folder of images and outputs, and a browser that sees nothing else."""

    def __init__(self, browser, folder):
        self.browser, self.folder, self.failures = browser, folder, 0
        (folder / "modules").symlink_to(MODULES)
        (folder / "engines").symlink_to(HERE)
        (folder / "cube").mkdir()
        for name in FACES:
            self.save(name, ImageBuf(str(ROOT / "assets/interior-cube" / Path(name).name)), RGBD_BRIGHTEST)
        self.save("interior.hdr", ImageBuf(str(ROOT / "assets/interior.exr")), RGBD_BRIGHTEST)
        # Babylon.js takes single samples of its image, and would misjudge a sun of a few texels.
        blur = ImageBufAlgo.make_kernel("gaussian", 13, 13)
        sunrise = ImageBufAlgo.convolve(ImageBuf(str(ROOT / "assets/sunrise.hdr")), blur)
        self.save("sunrise.hdr", sunrise, None)
        self.save("hazy.hdr", sunrise, RGBD_BRIGHTEST)

    def save(self, name, image, brightest):
        ImageBuf(np.ascontiguousarray(image.get_pixels()[..., :3].clip(0, brightest))).write(str(self.folder / name))

    def shproj(self, arguments):
        subprocess.run([SHPROJ, "-q", *arguments.split()], cwd=self.folder, check=True)

    def draw(self, engine, code, names):
        """The pictures that the engine draws after `code`. Any error in the page fails."""
        rig = "BABYLON, scene" if engine == "babylon" else "THREE, renderer, scene, material"
        file = "babylon" if engine == "babylon" else "three"
        start = f'import {{ {rig}, lightBy, draw }} from "/engines/{file}.js";'
        (self.folder / "main.js").write_text(f"{start}\n{code}\nexport default await draw({json.dumps(names)});")
        (self.folder / "index.html").write_text('<link rel="icon" href="data:,">' + page_for(engine))
        page, errors = self.browser.new_page(), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.route("**/*", lambda route: route.fulfill(path=self.folder / route.request.url.split("/", 3)[3]))
        page.goto("https://studio.invalid/index.html")
        pictures = page.evaluate("async () => JSON.stringify((await import('/main.js')).default)")
        page.close()
        if errors:
            sys.exit("\n".join(errors))
        return {name: np.reshape(values, (SIZE, -1, 4))[..., :3] for name, values in json.loads(pictures).items()}

    def compare(self, job, ours, theirs):
        for name, picture in ours.items():
            (light, place), (own_light, own_place) = (measure(it, name) for it in (picture, theirs[name]))
            gap, distance = np.abs(light / own_light - 1).max(), np.linalg.norm(place - own_place)
            agrees = gap <= 0.05 and distance <= 3
            print(f"{'ok' if agrees else 'FAILED':6} {job}, {name}: {gap:.1%} apart, highlight {distance:.1f} px off")
            self.failures += not agrees


def measure(picture, name):
    """The mean colour of a ball or of the sky, and the middle of its brightest twentieth."""
    places = np.indices((SIZE, SIZE)).transpose(1, 2, 0) - (SIZE - 1) / 2
    inside = np.linalg.norm(places, axis=-1) < (SIZE if name == "sky" else 0.45 * SIZE)
    levels = picture[inside].sum(axis=-1)
    excess = np.maximum(levels - np.quantile(levels, 0.95), 0)
    return picture[inside].mean(axis=0), excess @ places[inside] / excess.sum()


def three(studio, renderer):
    maps, skybox = snippets("baking.md", "three.js")
    start, *for_renderer = snippets("engines.md", "three.js")
    probe = start + for_renderer[renderer == "webgpu"]
    for name, images, options, names in [
        ("interior", ["interior.hdr"], "", [*BALLS, "sky"]),
        ("cube", FACES, "", [*BALLS, "sky"]),
        ("sunrise", ["sunrise.hdr"], "", BALLS),
        ("sunrise", ["sunrise.hdr"], "--split-sun", ["matte", "rough"]),
    ]:
        inputs = " ".join(images)
        own = studio.draw(renderer, f"await lightBy({images});", [*names, "glass"])
        studio.shproj(f"bake {inputs} -o maps-three --to three --skybox 256 {options}")
        ours = studio.draw(renderer, (maps + skybox).replace("sunrise", name), names)
        studio.compare(f"three.{renderer}, maps of {name} {options}", ours, own)
        studio.shproj(f"project {inputs} --split-sun --to three -o probe.json")
        studio.compare(f"three.{renderer}, probe of {name}", studio.draw(renderer, probe, ["matte", "glass"]), own)


def babylon(studio):
    maps, skybox = snippets("baking.md", "Babylon.js")
    (gltf,) = snippets("baking.md", "glTF")
    (harmonics,) = snippets("engines.md", "Babylon.js")
    # Its lights and its maps shade a rough metal differently, so a split sun is judged on the matte ball.
    for name, options, names in [
        ("interior", "", [*BALLS, "sky"]),
        ("hazy", "", BALLS),
        ("sunrise", "--split-sun", ["matte"]),
    ]:
        light = f"await lightBy(['{name}.hdr']);"
        own = studio.draw("babylon", light, names)
        studio.shproj(f"bake {name}.hdr -o maps-babylon --to babylon --skybox 256 {options}")
        studio.compare(f".env of {name}", studio.draw("babylon", (maps + skybox).replace("sunrise", name), names), own)
        studio.shproj(f"bake {name}.hdr -o maps-gltf --to gltf {options}")
        # Its loader does not map roughness to levels as the extension says.
        ends = [name for name in names if name in ("matte", "chrome")]
        studio.compare(f".gltf of {name}", studio.draw("babylon", gltf.replace("sunrise", name), ends), own)
        validate(studio.folder / f"maps-gltf/{name}.gltf")
        studio.shproj(f"project {name}.hdr --to babylon -o harmonics.json")
        code = f"{light} const texture = scene.environmentTexture; {harmonics}"
        studio.compare(f"Babylon.js, harmonics of {name}", studio.draw("babylon", code, ["matte"]), own)


def validate(path):
    """With Khronos's validator."""
    script = """require('gltf-validator').validateBytes(require('fs').readFileSync(process.argv[1]))
        .then(({ issues }) => { if (issues.numErrors + issues.numWarnings) throw issues.messages })"""
    subprocess.run(["node", "-e", script, path], cwd=MODULES.parent, check=True)


with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
    studio = Studio(playwright.chromium.launch(executable_path=shutil.which("chromium"), args=ARGUMENTS), Path(folder))
    for engine in sys.argv[3:] or ["module", "webgpu", "babylon"]:
        babylon(studio) if engine == "babylon" else three(studio, engine)
sys.exit(studio.failures > 0)
