import cv2
from kineme_blender.render.engines import start_engine
from kineme_blender.render.stage import set_stage

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.retarget.settings import RigChoice
from tests.blender_addon.render.pictures import figure


def test_a_frame_comes_back_from_a_folder_outside_the_code_page(ops, tmp_path, monkeypatch):
    read = cv2.imread
    # On Windows, OpenCV returns nothing for such a path.
    monkeypatch.setattr(cv2, "imread", lambda path, *flags: read(path, *flags) if str(path).isascii() else None)
    (scratch := tmp_path / "Пользователь").mkdir()
    settings = RenderSettings((48, 32), engine="cycles", samples=1)
    scene, _ = set_stage(RigChoice(), settings, 30)
    picture = start_engine(scene, settings, False, scratch)().astype(int)
    assert picture.shape == (32, 48, 3) and figure(picture).any()
