from streamlit.runtime.uploaded_file_manager import DeletedFile

from cgapp.ui import visitor


def test_an_upload_that_was_taken_already_is_no_file(monkeypatch):
    monkeypatch.setattr(visitor.st, "session_state", {"uploader": DeletedFile("taken")})
    assert visitor.take_upload("uploader") is None
