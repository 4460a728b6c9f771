"""The shop that `make ui` shows. Every item, maker, shopper and event in it is made up."""
