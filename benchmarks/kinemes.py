"""The paper's recipe beside the same recipe on stock libraries, at the same settings and on the same 30 Hz clips."""

from collections.abc import Iterator

from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.hmm_fitting import fit_hmms
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.motion import HeadMotion

from .measure import SHARED, seconds, table, yardstick


def compare(corpus: str, chosen: list[str] | None) -> Iterator[list[object]]:
    clips, emotions, _ = yardstick("corpus").read_manifest(SHARED / "corpora" / corpus / "manifest.csv", chosen)
    peer = yardstick("stock_pipeline")
    stock, motions, fitted = peer.StockPipeline(), [HeadMotion.at_rate(clip, peer.FPS) for clip in clips], {}

    def fit() -> None:
        codebook = fitted["codebook"] = fit_codebook(motions, CodebookSettings("paper"))
        fitted["hmms"] = fit_hmms(codebook.encode_all(motions), emotions, peer.KINEMES, peer.STATES)

    def label() -> object:
        return fitted["hmms"].log_likelihoods(fitted["codebook"].encode_all(motions)).argmax(axis=1)

    name = f"{corpus}, {len(clips)} clips"
    for task, theirs, ours in [
        ("fit (s)", lambda: stock.fit(clips, emotions), fit),
        ("label (s)", lambda: stock.predict(clips), label),
    ]:
        times = seconds(theirs, 2), seconds(ours, 2)
        yield [name, task, *times, times[0] / times[1]]
    yield [name, "reconstruction RMSE", stock.rmse, fitted["codebook"].rmse, stock.rmse / fitted["codebook"].rmse]


def main() -> None:
    corpora = [("mpi", None), ("mpi", ["anger", "joy", "neutral", "sadness"]), ("ravdess", None)]
    rows = (row for corpus in corpora for row in compare(*corpus))
    table("The paper's kinemes and HMMs", ["Corpus", "Measure", "Stock libraries", "Kineme", "Ratio"], rows)
