//! A list of coefficients of one degree and one quantity, each with its record.

use std::path::PathBuf;

use numpy::{
    IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArrayDyn, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use shproj::glam::Vec3;
use shproj::{Chart, Convention, Error, Kind, MAX_DEGREE, Quantity, Saved, Sh, Shaping, Target};

use crate::arrays::{self, Flat, Shaped};
use crate::errors::{Raised, Result};
use crate::runtime::{self, LONG};

/// Directions evaluated between two looks at Ctrl-C.
const DIRECTIONS: usize = 1 << 10;

#[pyclass(frozen, module = "_shproj.native")]
pub struct Lights {
    items: Vec<Saved>,
    #[pyo3(get)]
    degree: usize,
    quantity: Quantity,
}

impl Lights {
    pub fn new(items: Vec<Saved>, degree: usize, quantity: Quantity) -> Self {
        Self { items, degree, quantity }
    }

    /// Refuses a degree that is too high, and so many items as would not fit in memory.
    pub fn check_room(items: usize, degree: usize) -> Result<()> {
        if degree > MAX_DEGREE {
            return Err(Error::Degree(degree).into());
        }
        arrays::check_room::<f64>(&[items, (degree + 1).pow(2), 3]).map(drop)
    }

    fn one(saved: Saved) -> Self {
        let (degree, quantity) = (saved.sh.degree(), saved.sh.quantity());
        Self::new(vec![saved], degree, quantity)
    }

    /// `work` on each, which takes about as long as a rotation.
    fn map<T: Send>(
        &self,
        py: Python,
        work: impl Fn(usize, &Saved) -> shproj::Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let steps = self.items.len() * (1000 + 4 * self.degree.pow(3));
        runtime::run(py, steps, |cancel| {
            arrays::map(self.items.len(), cancel, |item| work(item, &self.items[item]))
        })
    }
}

#[pyfunction]
pub fn convention_shape(convention: &str, degree: usize) -> Result<Vec<usize>> {
    Ok(convention.parse::<Convention>()?.shape(degree))
}

#[pymethods]
impl Lights {
    /// From a row of `numbers` for each item, in our convention or in another.
    #[staticmethod]
    fn unpack(
        py: Python,
        numbers: PyReadonlyArray2<f64>,
        convention: Option<&str>,
        quantity: &str,
        source: Option<&str>,
    ) -> Result<Self> {
        let (convention, quantity) =
            (convention.map(str::parse::<Convention>).transpose()?, quantity.parse()?);
        let source = source.map(str::parse::<Kind>).transpose()?.map(Into::into);
        let (count, length) = (numbers.shape()[0], numbers.shape()[1]);
        let degree = convention.unwrap_or(Convention::Plain).degree_of(length)?;
        let numbers = numbers.as_slice().map_err(PyErr::from)?;
        let item = |item: usize| {
            let own = &numbers[item * length..][..length];
            let mut saved = Saved::from(match convention {
                Some(convention) => convention.unpack(own, quantity)?,
                None => Sh::new(own.as_chunks().0, quantity)?,
            });
            saved.source = source;
            Ok(saved)
        };
        let items =
            runtime::run(py, 20 * numbers.len(), |cancel| arrays::map(count, cancel, item))?;
        Ok(Self::new(items, degree, quantity))
    }

    #[staticmethod]
    fn load(path: PathBuf, npy_quantity: &str, source: Option<&str>) -> Result<Self> {
        let mut saved = match Target::from_path(&path) {
            Some(Target::Npy) => Saved::open_npy(path, npy_quantity.parse()?)?,
            _ => Saved::open(path)?,
        };
        saved.source = saved.source.or(source.map(str::parse::<Kind>).transpose()?.map(Into::into));
        Ok(Self::one(saved))
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self::one(Saved::from_json(text)?))
    }

    /// One after another. There is at least one part.
    #[staticmethod]
    fn joined(parts: Vec<PyRef<Self>>) -> Result<Self> {
        let (degree, quantity) = (parts[0].degree, parts[0].quantity);
        if parts.iter().any(|part| (part.degree, part.quantity) != (degree, quantity)) {
            return Err(Raised::value("a batch has one degree and one quantity"));
        }
        Ok(Self::new(parts.iter().flat_map(|part| part.items.clone()).collect(), degree, quantity))
    }

    /// What unpickling calls.
    #[new]
    fn restore(texts: Vec<String>, degree: usize, quantity: &str) -> Result<Self> {
        let items = arrays::all(texts.iter().map(|text| Saved::from_json(text)).collect())?;
        Ok(Self::new(items, degree, quantity.parse()?))
    }

    fn __getnewargs__(&self, py: Python) -> Result<(Vec<String>, usize, &'static str)> {
        Ok((self.map(py, |_, saved| Ok(saved.to_json()))?, self.degree, self.quantity()))
    }

    #[getter]
    fn quantity(&self) -> &'static str {
        self.quantity.into()
    }

    fn take(&self, items: PyReadonlyArray1<isize>) -> Result<Self> {
        Self::check_room(items.len(), self.degree)?;
        let items = items.as_array().into_iter().map(|&item| self.items[item as usize].clone());
        Ok(Self::new(items.collect(), self.degree, self.quantity))
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> Flat<'py, f64> {
        let rows: Vec<_> = self.items.iter().map(|saved| saved.sh.coefficients()).collect();
        rows.concat().into_flattened().into_pyarray(py)
    }

    fn pack<'py>(&self, py: Python<'py>, convention: &str) -> Result<Flat<'py, f64>> {
        let convention: Convention = convention.parse()?;
        Ok(self.map(py, |_, saved| convention.pack(&saved.sh))?.concat().into_pyarray(py))
    }

    /// Each sun's direction, irradiance and radius, or zeros. `None` if there is no sun at all.
    fn suns<'py>(&self, py: Python<'py>) -> Option<Flat<'py, f64>> {
        let numbers = |saved: &Saved| match saved.sun {
            Some(sun) => [&sun.direction[..], &sun.irradiance, &[sun.angular_radius]].concat(),
            None => vec![0.0; 7],
        };
        let has_any = self.items.iter().any(|saved| saved.sun.is_some());
        has_any.then(|| Vec::from_iter(self.items.iter().flat_map(numbers)).into_pyarray(py))
    }

    #[pyo3(signature = (*, degree=None, turn=None, axes=None, window=None, dering=false, quantity=None))]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn shaped(
        &self,
        py: Python,
        degree: Option<usize>,
        turn: Option<&str>,
        axes: Option<&str>,
        window: Option<&str>,
        dering: bool,
        quantity: Option<&str>,
    ) -> Result<Self> {
        let shaping = Shaping {
            split_sun: false,
            degree,
            turns: Vec::from_iter(turn.map(str::parse).transpose()?),
            axes: axes.map(str::parse).transpose()?,
            window: window.map(str::parse).transpose()?,
            dering,
            quantity: quantity.map(str::parse).transpose()?,
        };
        let items = self.map(py, |_, saved| shaping.apply(saved.clone()))?;
        Ok(Self::new(
            items,
            degree.unwrap_or(self.degree),
            shaping.quantity.unwrap_or(self.quantity),
        ))
    }

    /// There is a matrix for each item.
    fn transformed(&self, py: Python, matrices: PyReadonlyArrayDyn<f64>) -> Result<Self> {
        let matrices = arrays::groups(&matrices)?;
        let items = self
            .map(py, |item, saved| saved.clone().transformed(arrays::matrix_of(&matrices[item])))?;
        Ok(Self::new(items, self.degree, self.quantity))
    }

    /// Each item towards each direction.
    fn at<'py>(
        &self,
        py: Python<'py>,
        directions: PyReadonlyArrayDyn<f64>,
    ) -> Result<Flat<'py, f64>> {
        let directions = arrays::groups::<_, 3>(&directions)?;
        let shape = [self.items.len(), directions.len(), 3];
        let steps = arrays::check_room::<f64>(&shape)? * (self.degree + 1).pow(2);
        let values = runtime::run(py, steps, |cancel| {
            arrays::fill(&shape, 3 * DIRECTIONS, cancel, |part, values| {
                for (i, value) in (part * DIRECTIONS..).zip(values.as_chunks_mut().0) {
                    *value = self.items[i / directions.len()]
                        .sh
                        .at(directions[i % directions.len()])
                        .into();
                }
                Ok(())
            })
        })?;
        Ok(values.into_pyarray(py))
    }

    /// The same in f32, which is far faster at high degrees.
    fn at_each<'py>(
        &self,
        py: Python<'py>,
        directions: PyReadonlyArrayDyn<f32>,
    ) -> Result<Flat<'py, f32>> {
        let directions = arrays::groups::<_, 3>(&directions)?;
        let shape = [self.items.len(), directions.len(), 3];
        let steps = arrays::check_room::<f32>(&shape)? * (self.degree + 1).pow(2);
        let values = runtime::run(py, steps, |cancel| {
            arrays::fill(&shape, 3 * directions.len(), cancel, |item, values| {
                let colours =
                    self.items[item].sh.at_each(bytemuck::cast_slice::<_, Vec3>(directions));
                values.copy_from_slice(bytemuck::cast_slice(&colours));
                Ok(())
            })
        })?;
        Ok(values.into_pyarray(py))
    }

    fn reconstruct<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        height: usize,
    ) -> Result<Shaped<'py, f32>> {
        let chart = Chart::of_height(kind.parse()?, height)?;
        let shape = [vec![self.items.len()], arrays::shape_of(chart), vec![3]].concat();
        let numbers = arrays::check_room::<f32>(&shape)?;
        let texels = runtime::run(py, if self.degree <= 16 { numbers } else { LONG }, |cancel| {
            let image = |saved: &Saved| {
                saved.sh.reconstruct_until(chart, cancel).map(shproj::Raster::into_texels)
            };
            if let [only] = &self.items[..] {
                return Ok(image(only)?.into_flattened());
            }
            arrays::fill(&shape, 3 * chart.texels() as usize, cancel, |item, texels| {
                texels.copy_from_slice(image(&self.items[item])?.as_flattened());
                Ok(())
            })
        })?;
        arrays::shaped(py, texels, &[&shape])
    }

    /// The text of the only item, and that of its sun if the target has no room for it.
    fn export(&self, target: &str) -> Result<(String, Option<String>)> {
        let [saved] = &self.items[..] else {
            return Err(Raised::value(
                "an export holds one set of coefficients; index the batch first",
            ));
        };
        let export = target.parse::<Target>()?.export(saved)?;
        let text = String::from_utf8(export.data)
            .map_err(|_| Raised::value("numpy.save writes that form"))?;
        Ok((text, export.sun))
    }
}
