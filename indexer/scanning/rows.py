"""Findings as the index takes them. The detector and the database do not know each other."""

from db.outcomes import Analysis
from detector.findings import Findings
from detector.record import findings_record


def as_analysis(picture_id: int, findings: Findings) -> Analysis:
    embedding = None if findings.embedding is None else findings.embedding.astype("<f2").tobytes()
    return Analysis(picture_id, findings.versions, findings_record(findings), findings.fingerprint, embedding)
