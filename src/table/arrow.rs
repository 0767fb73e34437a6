//! Arrow's arrays as tables and flags, and back.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrowPrimitiveType, PrimitiveArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::DataType;

use super::construct::Source;
use super::describe::blame_call;
use super::element::ElementType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use super::format::{Format, Row};
use super::handle::Table;
use super::layout::Layout;
use super::node::HostData;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::graph::Flags;

impl HostData for Buffer {
    fn bytes(&self) -> &[u8] {
        self
    }
}

/// # Arrow
/// These need the `arrow` feature.
impl Table {
    /// The values of an array, and the mask of those that are not null. Nulls become 0, so filter by the mask before
    /// you aggregate. The values are shared, not copied, and the array may be a slice.
    ///
    /// It takes integers, `f32`, `f64` and booleans. Dates, times and durations are their integers.
    ///
    #[doc = example!(start)]
    /// use arrow_array::{Int32Array, types::Int32Type};
    ///
    /// let (x, valid) = Table::from_arrow(&Int32Array::from(vec![Some(1), None, Some(5)]))?;
    /// assert_eq!(x.filter(&valid).mean().item::<f32>(&gpu)?, 3.0);
    /// let doubled = (x * 2).to_nullable_arrow::<Int32Type>(&gpu, &valid)?;
    /// assert_eq!(doubled, Int32Array::from(vec![Some(2), None, Some(10)]));
    #[doc = example!(end)]
    pub fn from_arrow(array: &dyn Array) -> Result<(Self, Self)> {
        let values = match array.as_boolean_opt() {
            Some(booleans) => mask_of(booleans.values()),
            None => {
                let (of, data) = (element_type(array.data_type())?, array.to_data());
                let layout = Layout::new(Format::new(of, 1)).len(data.len());
                let bytes = data.buffers()[0].slice(data.offset() * of.bytes());
                Self::new(Source::of_host(Arc::new(bytes)), layout)?
            }
        };
        let (values, valid) =
            match array.nulls().filter(|nulls| nulls.null_count() > 0).map(|nulls| mask_of(nulls.inner())) {
                // As the result of a comparison, this zero leaves the values their type.
                Some(valid) => (valid.select(values, Self::constant(0).ne(0)), valid),
                None => (values, Self::constant(0).eq(0).repeat(array.len())),
            };
        values.check().and(valid.check()).map(|()| (values, valid))
    }

    /// Computes a table of size 1, as an array without nulls. `T` must have the table's element type.
    /// A timestamp gets no time zone.
    pub fn to_arrow<T: ArrowPrimitiveType<Native: Row>>(&self, gpu: &Gpu) -> Result<PrimitiveArray<T>> {
        self.check_is_array()?;
        Ok(PrimitiveArray::new(self.to_vec::<T::Native>(gpu)?.into(), None))
    }

    /// Like [`to_arrow`](Self::to_arrow), with a null wherever `valid`, which has the same rows, is zero.
    pub fn to_nullable_arrow<T: ArrowPrimitiveType<Native: Row>>(
        &self,
        gpu: &Gpu,
        valid: &Self,
    ) -> Result<PrimitiveArray<T>> {
        self.check_is_array().and(valid.ne(0).check_is_array())?;
        self.node()?.shape.format.check_made_of(Format::of::<T::Native>())?;
        let (own, theirs) = (self.node()?, valid.node()?);
        let culprit = |error| blame_call("to_nullable_arrow", &[own.clone(), theirs.clone()], None, error);
        own.shape.rows.paired_with(theirs.shape.rows).map_err(culprit)?;
        // Both get the rows that they have together.
        let (values, valid) = (valid.select(self, self), self.select(valid.ne(0), valid.ne(0)).cast(U8));
        Self::evaluate_all(gpu, [&values, &valid])?;
        let nulls: NullBuffer = valid.read::<u8>(..)?.into_iter().map(|flag| flag != 0).collect();
        Ok(PrimitiveArray::new(values.read::<T::Native>(..)?.into(), Some(nulls).filter(|own| own.null_count() > 0)))
    }

    fn check_is_array(&self) -> Result<()> {
        match self.node()?.shape.format {
            Format { size: 1, normalized: false, .. } => Ok(()),
            format => Err(Error::invalid(format!(
                "an Arrow array has one plain number in each row, but {self} has {format}; swizzle or cast it first"
            ))),
        }
    }
}

impl Flags {
    /// Uploads which slots of `array` are not null, as packed flags for any graph. It needs the `arrow` feature.
    ///
    /// ```
    /// use ashsift::{Compact, Flags, Gpu};
    ///
    /// let (gpu, array) = (Gpu::headless()?, arrow_array::Int32Array::from(vec![Some(1), None, Some(5)]));
    /// let (values, kept, count) = (gpu.upload(array.values())?, gpu.buffer::<i32>(3)?, gpu.buffer::<u32>(1)?);
    /// gpu.run(Compact::new(&values, Flags::from_arrow(&gpu, &array)?, &kept, &count))?;
    /// assert_eq!((kept.read()?, count.read()?), (vec![1, 5, 0], vec![2]));
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    pub fn from_arrow(gpu: &Gpu, array: &dyn Array) -> Result<Self> {
        let valid = array.logical_nulls().unwrap_or_else(|| NullBuffer::new_valid(array.len()));
        Self::packed(&gpu.upload(&words_of(valid.inner()))?, 0, array.len())
    }
}

fn element_type(of: &DataType) -> Result<ElementType> {
    Ok(match of {
        DataType::UInt8 => U8,
        DataType::Int8 => I8,
        DataType::UInt16 => U16,
        DataType::Int16 => I16,
        DataType::UInt32 => U32,
        DataType::Int32 | DataType::Date32 | DataType::Time32(_) => I32,
        DataType::Float32 => F32,
        DataType::UInt64 => U64,
        DataType::Int64 | DataType::Date64 | DataType::Time64(_) | DataType::Timestamp(..) | DataType::Duration(_) => {
            I64
        }
        DataType::Float64 => F64,
        other => {
            return Err(Error::invalid(format!(
                "a table has no element for Arrow's {other}; cast the array, or pass the values of a list"
            )));
        }
    })
}

/// The bits, from the first of the first word on.
fn words_of(bits: &BooleanBuffer) -> Vec<u32> {
    bits.bit_chunks().iter_padded().flat_map(|both| [both as u32, (both >> 32) as u32]).collect()
}

/// The bits stay packed, and a kernel finds its own.
fn mask_of(bits: &BooleanBuffer) -> Table {
    let slots = Table::sequence(bits.len()).to_bits();
    (Table::from(words_of(bits)).gather(&slots >> 5) >> (&slots & 31) & 1).ne(0)
}
