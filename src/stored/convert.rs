//! Between a working type and its stored form.

use crate::model::{BatchName, BatchRef};
use crate::value::Amount;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// A working type that has a stored form. The store writes nothing else.
pub trait Stored {
    type Form;

    fn to_stored(&self) -> Self::Form;

    fn from_stored(form: Self::Form) -> Self;
}

/// Implements [`Stored`] for a type whose form has fields, or variants, of the same names.
///
/// Every one must be listed, so that neither side can gain one that the other lacks.
macro_rules! stored_as {
    (struct $working:ty => $form:ty { $($field:ident),* $(,)? }) => {
        impl $crate::stored::Stored for $working {
            type Form = $form;

            fn to_stored(&self) -> $form {
                Self::Form { $($field: $crate::stored::Stored::to_stored(&self.$field)),* }
            }

            fn from_stored(form: $form) -> Self {
                Self { $($field: $crate::stored::Stored::from_stored(form.$field)),* }
            }
        }
    };
    (enum $working:ty => $form:ty { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl $crate::stored::Stored for $working {
            type Form = $form;

            fn to_stored(&self) -> $form {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => Self::Form::$variant
                        $(($($crate::stored::Stored::to_stored($item)),*))?
                        $({ $($field: $crate::stored::Stored::to_stored($field)),* })?),*
                }
            }

            fn from_stored(form: $form) -> Self {
                match form {
                    $(Self::Form::$variant $(($($item),*))? $({ $($field),* })? => Self::$variant
                        $(($($crate::stored::Stored::from_stored($item)),*))?
                        $({ $($field: $crate::stored::Stored::from_stored($field)),* })?),*
                }
            }
        }
    };
}

macro_rules! stored_as_itself {
    ($($plain:ty),*) => {$(
        impl Stored for $plain {
            type Form = Self;

            fn to_stored(&self) -> Self {
                Clone::clone(self)
            }

            fn from_stored(form: Self) -> Self {
                form
            }
        }
    )*};
}

stored_as_itself!(bool, u8, u16, u32, u64, usize, i64, i128, [i64; 2], String, PathBuf, serde_json::Map<String, serde_json::Value>);
// Each of these is stored as its canonical text.
stored_as_itself!(Amount, BatchName, BatchRef, Date, SignedDuration, Timestamp);

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn to_stored(&self) -> Self::Form {
        self.as_ref().map(T::to_stored)
    }

    fn from_stored(form: Self::Form) -> Self {
        form.map(T::from_stored)
    }
}

impl<T: Stored> Stored for Box<T> {
    type Form = Box<T::Form>;

    fn to_stored(&self) -> Self::Form {
        T::to_stored(self).into()
    }

    fn from_stored(form: Self::Form) -> Self {
        T::from_stored(*form).into()
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Form = Vec<T::Form>;

    fn to_stored(&self) -> Self::Form {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(form: Self::Form) -> Self {
        form.into_iter().map(T::from_stored).collect()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    type Form = (A::Form, B::Form);

    fn to_stored(&self) -> Self::Form {
        (self.0.to_stored(), self.1.to_stored())
    }

    fn from_stored((first, second): Self::Form) -> Self {
        (A::from_stored(first), B::from_stored(second))
    }
}

impl<T: Stored<Form: Ord> + Ord> Stored for BTreeSet<T> {
    type Form = BTreeSet<T::Form>;

    fn to_stored(&self) -> Self::Form {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(form: Self::Form) -> Self {
        form.into_iter().map(T::from_stored).collect()
    }
}

impl<K: Stored<Form: Ord> + Ord, V: Stored> Stored for BTreeMap<K, V> {
    type Form = BTreeMap<K::Form, V::Form>;

    fn to_stored(&self) -> Self::Form {
        self.iter().map(|(key, value)| (key.to_stored(), value.to_stored())).collect()
    }

    fn from_stored(form: Self::Form) -> Self {
        form.into_iter().map(<(K, V)>::from_stored).collect()
    }
}
