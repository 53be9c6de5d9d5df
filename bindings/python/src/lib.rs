//! The library for Python. `prompt_fence/_native.pyi` describes it.
//!
//! Whatever scans runs without the interpreter lock.

use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use prompt_fence as pf;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyString;
use pythonize::{depythonize, pythonize};
use serde::Serialize;
use serde::de::DeserializeOwned;

type Object<'py> = PyResult<Bound<'py, PyAny>>;

fn refused(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// One of the library's enums, by its name in JSON.
fn named<T: DeserializeOwned>(name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(refused)
}

fn detached<T: Serialize + Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> Object<'_> {
    Ok(pythonize(py, &py.detach(work))?)
}

#[derive(FromPyObject)]
enum Content {
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
    #[pyo3(annotation = "str")]
    Text(PyBackedStr),
    /// With half a surrogate pair, which a sender can cause.
    #[pyo3(annotation = "str")]
    Broken(#[pyo3(from_py_with = mended)] String),
}

fn mended(text: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(text.cast::<PyString>()?.to_string_lossy().into())
}

impl AsRef<[u8]> for Content {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Text(text) => text.as_bytes(),
            Self::Broken(text) => text.as_bytes(),
        }
    }
}

fn call(tool: &str, args: &Bound<'_, PyAny>) -> PyResult<pf::Call> {
    Ok(match args.is_instance_of::<PyString>() {
        true => pf::Call::from_json_args(tool, &mended(args)?),
        false => pf::Call::new(tool, depythonize(args)?),
    })
}

#[pyclass(frozen, module = "prompt_fence")]
struct Scanner(pf::Scanner);

#[pymethods]
impl Scanner {
    #[new]
    #[pyo3(signature = (*, rules = None, ignore = Vec::new(), review_at = None, block_at = None))]
    fn new(
        rules: Option<&str>,
        ignore: Vec<String>,
        review_at: Option<u32>,
        block_at: Option<u32>,
    ) -> PyResult<Self> {
        let rules = rules.map(str::parse).transpose().map_err(refused)?.unwrap_or_default();
        let scanner =
            review_at.into_iter().fold(pf::Scanner::new().rules(rules), pf::Scanner::review_at);
        let scanner = block_at.into_iter().fold(scanner, pf::Scanner::block_at);
        ignore
            .iter()
            .try_fold(scanner, |scanner, name| scanner.ignore(name))
            .map(Self)
            .map_err(refused)
    }

    #[pyo3(signature = (content, *, kind = "auto"))]
    fn scan<'py>(&self, py: Python<'py>, content: Content, kind: &str) -> Object<'py> {
        let kind = named(kind)?;
        detached(py, || self.0.scan_as(content, kind))
    }
}

#[pyclass(frozen, module = "prompt_fence")]
struct Fence(pf::Fence);

#[pymethods]
impl Fence {
    #[new]
    #[pyo3(signature = (*, scanner = None, mode = "tags", keep_hidden = false, mask_secrets = false))]
    fn new(
        scanner: Option<&Scanner>,
        mode: &str,
        keep_hidden: bool,
        mask_secrets: bool,
    ) -> PyResult<Self> {
        let fence = pf::Fence::new().scanner(scanner.map(|it| it.0.clone()).unwrap_or_default());
        Ok(Self(fence.mode(named(mode)?).keep_hidden(keep_hidden).mask_secrets(mask_secrets)))
    }

    #[pyo3(signature = (content, source, *, kind = "auto"))]
    fn read<'py>(
        &self,
        py: Python<'py>,
        content: Content,
        source: &str,
        kind: &str,
    ) -> Object<'py> {
        let kind = named(kind)?;
        detached(py, || self.0.read_as(content, kind, source))
    }

    fn request<'py>(&self, py: Python<'py>, typed: &str) -> Object<'py> {
        detached(py, || self.0.request(typed))
    }
}

#[pyclass(frozen, module = "prompt_fence")]
struct Guard(Mutex<pf::Guard>);

impl Guard {
    fn with<'py, T: Serialize + Send>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&mut pf::Guard) -> T + Send,
    ) -> Object<'py> {
        detached(py, || work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[pymethods]
impl Guard {
    #[new]
    #[pyo3(signature = (*, policy = None, profile = None, fence = None))]
    fn new(policy: Option<&str>, profile: Option<&str>, fence: Option<&Fence>) -> PyResult<Self> {
        let policy = policy.map(str::parse).transpose().map_err(refused)?.unwrap_or_default();
        let policy = profile.map(named).transpose()?.into_iter().fold(policy, pf::Policy::profile);
        Ok(Self(
            pf::Guard::new()
                .policy(policy)
                .fence(fence.map(|it| it.0.clone()).unwrap_or_default())
                .into(),
        ))
    }

    #[staticmethod]
    fn restore(saved: &str) -> PyResult<Self> {
        Ok(Self(pf::Guard::restore(saved).map_err(refused)?.into()))
    }

    fn save<'py>(&self, py: Python<'py>) -> Object<'py> {
        self.with(py, |guard| guard.save())
    }

    fn trust<'py>(&self, py: Python<'py>, typed: &str) -> Object<'py> {
        self.with(py, |guard| guard.trust(typed))
    }

    #[pyo3(signature = (content, source, *, kind = "auto"))]
    fn ingest<'py>(
        &self,
        py: Python<'py>,
        content: Content,
        source: &str,
        kind: &str,
    ) -> Object<'py> {
        let kind = named(kind)?;
        self.with(py, |guard| guard.ingest_as(content, kind, source))
    }

    fn ingest_from<'py>(
        &self,
        py: Python<'py>,
        content: Content,
        source: &str,
        sender: &str,
    ) -> Object<'py> {
        self.with(py, |guard| guard.ingest_from(content, source, sender))
    }

    fn ingest_result<'py>(
        &self,
        tool: &str,
        args: &Bound<'py, PyAny>,
        #[pyo3(from_py_with = mended)] result: String,
    ) -> Object<'py> {
        let call = call(tool, args)?;
        self.with(args.py(), |guard| guard.ingest_result(&call, &result))
    }

    fn ingest_unknown<'py>(&self, py: Python<'py>) -> Object<'py> {
        self.with(py, pf::Guard::ingest_unknown)
    }

    fn check<'py>(&self, tool: &str, args: &Bound<'py, PyAny>) -> Object<'py> {
        let call = call(tool, args)?;
        self.with(args.py(), |guard| guard.check(&call))
    }

    fn check_answer<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = mended)] answer: String,
    ) -> Object<'py> {
        self.with(py, |guard| guard.check_answer(&answer))
    }

    fn system_prompt<'py>(&self, py: Python<'py>, text: &str) -> Object<'py> {
        self.with(py, |guard| guard.system_prompt(text))
    }

    fn canary<'py>(&self, py: Python<'py>) -> Object<'py> {
        self.with(py, pf::Guard::canary)
    }

    fn approve<'py>(&self, py: Python<'py>, id: &str) -> Object<'py> {
        self.with(py, |guard| guard.approve(id))
    }

    fn forget<'py>(&self, py: Python<'py>, id: &str) -> Object<'py> {
        self.with(py, |guard| guard.forget(id))
    }

    fn reset<'py>(&self, py: Python<'py>) -> Object<'py> {
        self.with(py, pf::Guard::reset)
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Fence, Guard, Scanner};
}
