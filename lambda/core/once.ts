/** Loads when first asked, and keeps the answer. A failure isn't kept. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | undefined;
  return () => {
    answer ??= load().catch((error) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}

/** Works `make` out once for each object, which must never change, and keeps the answer for as long as that lives. */
export function onceEach<From extends object, T>(make: (from: From) => T): (from: From) => T {
  const answers = new WeakMap<From, T>();
  return (from) => {
    let answer = answers.get(from);
    if (answer === undefined) {
      answer = make(from);
      answers.set(from, answer);
    }
    return answer;
  };
}
