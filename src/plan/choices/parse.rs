//! Reads the text of choices. The grammar admits only recipes that can be spelled out as steps, so a method that
//! parses computes the DFT of its length. Whether the choices suit a problem and a device is for `Plan::build`.
//!
//! ```text
//! choices = method {"&" method} "/" "phases" N {"+" N} "/" launch {"/" launch}
//! method  = recipe | "real" ["pairs"] "(" recipe ")" ["|" recipe]
//! recipe  = pass {"|" pass}
//! pass    = radices | ("Rader" N "(" radices ")" | "Bluestein" N "(" radices {"|" radices} ")") ["x" radices]
//! radices = N {"x" N}
//! launch  = "group" N "registers" N ":" lines {"+" lines}
//! lines   = "lines" N ["widened"] ["copy-in"] ["copy-out"] ["pieces" N]
//! ```

use super::{Choices, LaunchChoice, Outline, PassChoice};
use crate::error::{ensure, failure, Error, Result};
use crate::math::integers::prime_factors;
use crate::plan::algorithm::recipe::{least_padded_length, Level, Method, RealRecipe, Recipe, SMOOTH_PRIME};
use crate::plan::launch::geometry::Form;
use crate::plan::launch::pieces::PIECES;
use crate::problem::MAX_SPAN;
use std::str::FromStr;

/// No work-item has the registers for a larger butterfly.
const LARGEST_RADIX: u64 = 64;
/// No tile holds a longer transform. The bound keeps the test for a prime quick.
const LARGEST_RADER_PRIME: u64 = 1 << 24;

/// Fails with a formatted cause unless the condition holds.
macro_rules! require {
    ($condition:expr, $($cause:tt)+) => {
        ensure!($condition, INVALID_ARG_VALUE, $($cause)+)
    };
}

impl FromStr for Choices {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Reader { rest: text.trim() }.choices().map_err(|error| error.about("the text of the choices"))
    }
}

struct Reader<'a> {
    /// Never starts with a space.
    rest: &'a str,
}

impl Reader<'_> {
    /// Skips the word if it comes next, and tells whether it did.
    fn accept(&mut self, word: &str) -> bool {
        let after = self.rest.strip_prefix(word);
        self.rest = after.map_or(self.rest, str::trim_start);
        after.is_some()
    }

    fn missing(&self, what: &str) -> Error {
        match self.rest {
            "" => failure!(INVALID_ARG_VALUE, "expected {what} at the end"),
            rest => failure!(INVALID_ARG_VALUE, "expected {what} at `{rest:.24}`"),
        }
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        self.accept(word).then_some(()).ok_or_else(|| self.missing(&format!("`{word}`")))
    }

    fn number<T: FromStr>(&mut self) -> Result<T> {
        let digits = &self.rest[..self.rest.bytes().take_while(u8::is_ascii_digit).count()];
        let number = digits.parse().map_err(|_| self.missing("a number"))?;
        self.accept(digits);
        Ok(number)
    }

    fn list<T>(&mut self, glue: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(glue) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let found = inside(self)?;
        self.expect(")")?;
        Ok(found)
    }

    fn choices(&mut self) -> Result<Choices> {
        let methods = self.list("&", Self::method)?;
        self.expect("/")?;
        self.expect("phases")?;
        let phases = self.list("+", Self::number)?;
        self.expect("/")?;
        let launches = self.list("/", Self::launch)?;
        if !self.rest.is_empty() {
            return Err(self.missing("nothing more"));
        }
        Ok(Choices { outline: Outline { methods, phases }, launches })
    }

    fn launch(&mut self) -> Result<LaunchChoice> {
        self.expect("group")?;
        let group_size = self.number()?;
        self.expect("registers")?;
        let registers = self.number()?;
        self.expect(":")?;
        Ok(LaunchChoice { group_size, registers, passes: self.list("+", Self::lines)? })
    }

    fn lines(&mut self) -> Result<PassChoice> {
        self.expect("lines")?;
        let (lines, widened) = (self.number()?, self.accept("widened"));
        let copies = ["copy-in", "copy-out"].map(|flag| self.accept(flag));
        let pieces = if self.accept("pieces") { self.number()? } else { 1 };
        require!(PIECES.contains(&pieces), "pieces are one of {PIECES:?}, not {pieces}");
        Ok(PassChoice { lines, form: Form { widened, copies }, pieces })
    }

    fn method(&mut self) -> Result<Method> {
        let method = match self.accept("real") {
            true => Method::Real(self.real_recipe()?),
            false => Method::Complex(self.recipe()?),
        };
        method.parts().into_iter().try_for_each(check_padding)?;
        Ok(method)
    }

    fn real_recipe(&mut self) -> Result<RealRecipe> {
        let is_halved = self.accept("pairs");
        let mut inner = self.bracketed(Self::recipe)?;
        let is_split = self.accept("|");
        if is_halved || is_split {
            require!(is_factor(&inner), "`{inner}` must be one pass of two points or more");
        }
        if let (Recipe::Bluestein { length, outputs, .. }, false) = (&mut inner, is_halved) {
            *outputs = *length / 2 + 1;
        }
        let first = if is_halved { RealRecipe::Halved(inner) } else { RealRecipe::Full(inner) };
        if !is_split {
            return Ok(first);
        }
        let rows = self.recipe()?;
        require!(is_factor(&rows) || matches!(rows, Recipe::Passes(_)), "`{rows}` cannot follow a real pass");
        Ok(RealRecipe::Split { columns: Box::new(first), rows })
    }

    fn recipe(&mut self) -> Result<Recipe> {
        across_passes(self.list("|", Self::pass)?)
    }

    fn pass(&mut self) -> Result<Recipe> {
        let first = if self.accept("Rader") {
            self.rader()?
        } else if self.accept("Bluestein") {
            self.bluestein()?
        } else {
            return self.radices();
        };
        if !self.accept("x") {
            return Ok(first);
        }
        require!(first.is_on_chip(), "`{first}` takes several passes, so no round can follow it");
        Ok(first.followed_by(self.radices()?, Level::Rounds))
    }

    fn rader(&mut self) -> Result<Recipe> {
        let (prime, convolution): (u64, _) = (self.number()?, self.bracketed(Self::radices)?);
        let is_in_range = (SMOOTH_PRIME + 1..=LARGEST_RADER_PRIME).contains(&prime);
        require!(
            is_in_range && prime_factors(prime) == [prime],
            "Rader's algorithm cannot take {prime} points"
        );
        require!(
            convolution.length() == prime - 1,
            "Rader {prime} needs {} points, not {convolution}",
            prime - 1
        );
        Ok(Recipe::Rader(Box::new(convolution)))
    }

    fn bluestein(&mut self) -> Result<Recipe> {
        let length = self.number()?;
        // The inner DFT of a transform of type I is twice as long as its axis.
        let is_in_range = (SMOOTH_PRIME + 1..=4 * MAX_SPAN).contains(&length);
        require!(is_in_range, "Bluestein's algorithm cannot take {length} points");
        let padded = across_passes(self.bracketed(|reader| reader.list("|", Self::radices))?)?;
        Ok(Recipe::Bluestein { length, outputs: length, padded: Box::new(padded) })
    }

    fn radices(&mut self) -> Result<Recipe> {
        let radices: Vec<u64> = self.list("x", Self::number)?;
        let unusable = radices.iter().find(|radix| !(2..=LARGEST_RADIX).contains(radix));
        match unusable.filter(|_| radices != [1]) {
            Some(radix) => Err(failure!(INVALID_ARG_VALUE, "a radix is 2 to {LARGEST_RADIX}, not {radix}")),
            None => Ok(Recipe::of_radices(&radices)),
        }
    }
}

/// Whether the recipe can be one pass among several.
fn is_factor(recipe: &Recipe) -> bool {
    recipe.is_on_chip() && recipe.length() > 1
}

fn across_passes(mut factors: Vec<Recipe>) -> Result<Recipe> {
    if factors.len() == 1 {
        return Ok(factors.remove(0));
    }
    for factor in &factors {
        require!(is_factor(factor), "`{factor}` must be one pass of two points or more");
    }
    Ok(Recipe::Passes(factors))
}

/// Bluestein's convolution must be long enough not to wrap around, and need never be twice that.
fn check_padding(recipe: &Recipe) -> Result<()> {
    match *recipe {
        Recipe::Bluestein { length, outputs, ref padded } => {
            let least = least_padded_length(length, outputs);
            let range = least..=2 * least;
            require!(
                range.contains(&padded.length()),
                "Bluestein {length} needs {range:?} points, not {padded}"
            );
            Ok(())
        }
        Recipe::Rounds(ref factors) | Recipe::Passes(ref factors) => {
            factors.iter().try_for_each(check_padding)
        }
        Recipe::Butterfly(_) | Recipe::Rader(_) => Ok(()),
    }
}
