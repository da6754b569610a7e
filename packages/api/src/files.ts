export { decodeText, encodingOf, isText } from "@are-sim/core";
export {
  expandHome,
  MAX_BYTES,
  parseJson,
  parseYaml,
  readBytes,
  readJson,
  readText,
  shaped,
  UnreadableFile,
} from "@are-sim/files";
