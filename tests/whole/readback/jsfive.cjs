// Prints, as JSON, what jsfive finds in each file that is named: for each object its attributes,
// and its members or its values. What jsfive refuses is `{error}`.
const fs = require("fs");
const jsfive = require("jsfive");

function attempt(read) {
  try {
    return read();
  } catch (error) {
    return { error: String(error) };
  }
}

function describe(object) {
  const attributes = attempt(() => object.attrs);
  if (object instanceof jsfive.Group) {
    const members = object.keys.map((name) => [name, attempt(() => describe(object.get(name)))]);
    return { attributes, members: Object.fromEntries(members) };
  }
  return { attributes, shape: object.shape, values: attempt(() => object.value) };
}

function describeFile(name) {
  const bytes = Uint8Array.from(fs.readFileSync(name));
  return describe(new jsfive.File(bytes.buffer, name));
}

console.log = console.warn; // Only the result goes to the standard output.
process.stdout.write(JSON.stringify(process.argv.slice(2).map(describeFile)));
