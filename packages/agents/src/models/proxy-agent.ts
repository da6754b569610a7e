// In the bundle, a dynamic import of undici itself would have no named exports.
export { EnvHttpProxyAgent } from "undici";
