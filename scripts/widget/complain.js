/**
 * Reports something that makes the widget larger than it should be. Another compiler may cause that, so it
 * fails only the project's own checks, and never a user's install.
 * @param {string} message
 */
export function complain(message) {
  const isStrict = !!process.env.WEBNAV_STRICT_BUILD;
  console.error(`${isStrict ? "error" : "warning"}: ${message}`);
  if (isStrict) process.exitCode = 1;
}
